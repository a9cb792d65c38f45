// Builds and updates elements. A string given here only ever becomes a text node or an attribute's value.

const SVG = 'http://www.w3.org/2000/svg';
const EVENTS = ['onclick', 'onsubmit'];

/** Makes an element from 'tag.class.class', optional attributes, and children, of which null and false are left out. */
export function h(selector, ...rest) {
	const [tag, ...classes] = selector.split('.');
	const element = tag.startsWith('svg:') ? document.createElementNS(SVG, tag.slice(4)) : document.createElement(tag);
	element.classList.add(...classes);
	const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
	for (const [name, value] of Object.entries(attributes)) {
		if (EVENTS.includes(name)) {
			element[name] = value;
		} else if (isPresent(value)) {
			element.setAttribute(name, value === true ? '' : value);
		}
	}
	element.append(...rest.flat(Infinity).filter(isPresent));
	return element;
}

export function table(headings, rows) {
	return h('div.scroll', h('table',
		h('thead', h('tr', headings.map((heading) => h('th', heading)))),
		h('tbody', rows.map((cells) => h('tr', cells.map((cell) => h('td', cell)))))));
}

export function empty(title, text) {
	return h('div.empty', h('strong', title), h('p', text));
}

/** Gives a container these children while keeping its nodes, so that focus and selection outlast a refresh. */
export function render(container, ...children) {
	patchChildren(container, h('div', children));
}

function patchChildren(live, wanted) {
	const nodes = [...wanted.childNodes];
	nodes.forEach((node, index) => live.childNodes[index] ? patch(live.childNodes[index], node) : live.append(node));
	while (live.childNodes.length > nodes.length) {
		live.lastChild.remove();
	}
}

function patch(live, wanted) {
	// With another key it stands for something else, and a click aimed at the old one must not reach it
	if (live.nodeName !== wanted.nodeName || live.dataset?.key !== wanted.dataset?.key) {
		live.replaceWith(wanted);
	} else if (live.nodeType === Node.TEXT_NODE) {
		if (live.data !== wanted.data) {
			live.data = wanted.data;
		}
	} else {
		live.getAttributeNames()
			.filter((name) => name !== 'open' && !wanted.hasAttribute(name))
			.forEach((name) => live.removeAttribute(name));
		wanted.getAttributeNames().forEach((name) => live.setAttribute(name, wanted.getAttribute(name)));
		EVENTS.forEach((event) => { live[event] = wanted[event]; });
		patchChildren(live, wanted);
	}
}

function isPresent(value) {
	return value !== null && value !== undefined && value !== false;
}
