// A page of a group's dead letters, the newest first.

import { discard, redrive, redriveAll } from './actions.js';
import { empty, h } from './dom.js';
import { bytes, count, indented, moment } from './format.js';

export function deadLetters({ data, group, target, page, cursors, turn }) {
	if (page.deadLetters.length === 0 && cursors.length === 0) {
		return empty('No dead letters', 'An entry comes here when its attempts are used up, or it cannot be read.');
	}
	const writable = data.application.writable;
	return [
		h('div.toolbar',
			h('span.muted', `${count(group.deadLetters, 'dead letter')}, the newest first`),
			writable && h('button', { onclick: () => redriveAll(target, group.deadLetters) }, 'Redrive all')),
		!data.valuesShown && hint('Payloads and causes are hidden. To see them, set ', 'show-values'),
		!writable && hint('This endpoint is read-only. To redrive, set ', 'access=unrestricted'),
		h('div', page.deadLetters.map((letter, index) => card(letter, index === 0, writable && target))),
		h('div.buttons',
			cursors.length > 0 && h('button', { onclick: () => turn(cursors.slice(0, -1)) }, 'Newer'),
			page.next && h('button', { onclick: () => turn([...cursors, page.next]) }, 'Older')),
	];
}

function hint(text, property) {
	return h('p.notice.info', text, h('code', `management.endpoint.sluice.${property}`));
}

function card(letter, open, target) {
	const facts = [letter.type, moment(letter.failedAt), count(letter.attempts, 'attempt'), letter.holdsKey && 'holds up its key'];
	return h('details.letter', { 'data-key': letter.id, open },
		h('summary', h('b.cause', letter.cause ?? letter.exception ?? 'Cause hidden'),
			h('span.muted', facts.filter(Boolean).join(' · '))),
		h('div.body',
			h('dl.fields',
				h('dt', 'Entry'), h('dd', h('code', letter.originId)),
				letter.fields?.map((field) => [h('dt', field.name), h('dd', value(field))])),
			letter.fields?.length < letter.fieldCount
				&& h('p.muted', `${letter.fields.length} of ${letter.fieldCount} fields are shown.`),
			letter.stackTrace && h('details', h('summary.muted', 'Stack trace'), h('pre.trace', letter.stackTrace)),
			target && h('div.buttons',
				h('button.primary.redrive', { onclick: () => redrive(target, letter.id) }, 'Redrive'),
				h('button.delete', { onclick: () => discard(target, letter.id) }, 'Delete'))));
}

export function value(field) {
	const text = field.base64 ?? indented(field.text);
	const remarks = [field.base64 && 'Not text, so shown as Base64.', field.truncated && `The start of ${bytes(field.bytes)}.`]
		.filter(Boolean);
	return [h(text.length > 80 || text.includes('\n') ? 'pre' : 'code', text), remarks.length > 0 && h('p.muted', remarks.join(' '))];
}
