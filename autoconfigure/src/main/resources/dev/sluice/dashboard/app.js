// Asks for the overview every two seconds while the page is visible, and draws it.

import { get } from './api.js';
import { h, render } from './dom.js';
import { updateGroup } from './group.js';
import { overview, problems } from './overview.js';

const INTERVAL = 2000;
const TYPING_PAUSE = 250;

const [main, search, pulse, trouble, application] = ['overview', 'search', 'pulse', 'trouble', 'application']
	.map((id) => document.getElementById(id));
let timer;
let latestRequest = 0;
let updatedAt;

search.addEventListener('input', () => schedule(TYPING_PAUSE));
document.addEventListener('changed', refresh);
document.addEventListener('visibilitychange', () => schedule(0));
refresh();

function schedule(delay) {
	clearTimeout(timer);
	if (!document.hidden) {
		timer = setTimeout(refresh, delay);
	}
}

async function refresh() {
	const request = ++latestRequest;
	const text = search.value;
	const outcome = await get('', { search: text }).then((data) => () => draw(data, text), (error) => () => fail(error));
	if (request === latestRequest) {
		schedule(INTERVAL);
		outcome();
	}
}

function draw(data, text) {
	const { name, embedded, writable } = data.application;
	const troubles = problems(data).length;
	updatedAt = new Date();
	document.title = `${troubles ? `(${troubles}) ` : ''}${name ? `${name} · ` : ''}Sluice`;
	render(application,
		name && h('b', name),
		embedded && h('span.pill.info', { title: 'The data lives in this application’s memory' }, 'embedded server'),
		!writable && h('span.pill.info', { title: 'See management.endpoint.sluice.access' }, 'read-only'));
	render(pulse, h('span.pill.ok', h('i.dot'), 'Live'));
	render(trouble);
	main.classList.remove('stale');
	render(main, overview(data, text));
	updateGroup(data);
}

function fail(error) {
	render(pulse, h('span.pill.critical', h('i.dot'), 'Offline'));
	render(trouble, h('p.notice.critical', h('b', error.message),
		updatedAt ? ` The figures below are from ${updatedAt.toLocaleTimeString()}.` : '', ' Trying again…'));
	main.classList.add('stale');
	if (!updatedAt) {
		render(main);
	}
}
