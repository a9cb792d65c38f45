// The transactions of a stream whose staged sends are overdue.

import { dropStaged, inspect, releaseStaged } from './actions.js';
import { get } from './api.js';
import { h, table } from './dom.js';
import { count, moment, number } from './format.js';
import { value } from './letters.js';

export function stagedProblem(stream) {
	return stream.stagedTransactions > 0
		&& `${count(stream.stagedTransactions, 'transaction has', 'transactions have')} left sends staged`;
}

export function stagedTransactions(stream, data) {
	return stagedProblem(stream) && h('div.staged',
		h('p.notice.warning', `${stagedProblem(stream)}. They stay until it is known what became of the transaction. `,
			'If they do not go by themselves, look in the database, then release or drop them.'),
		table(['Transaction', 'Application', 'Staged', 'Sends', ''], stream.staged.map((staged) => [
			h('code', staged.id), staged.producer, moment(staged.stagedAt), number(staged.size),
			h('div.buttons', { 'data-key': staged.id },
				h('button.show', { onclick: () => show(stream.name, staged) }, 'Show'),
				data.application.writable && [
					h('button.release', { onclick: () => releaseStaged(stream.name, staged) }, 'Release'),
					h('button.drop', { onclick: () => dropStaged(stream.name, staged) }, 'Drop'),
				]),
		])),
		stream.staged.length < stream.stagedTransactions && h('p.note', `The oldest ${stream.staged.length} are shown.`));
}

function show(stream, staged) {
	return inspect(`Transaction ${staged.id}`, async () => {
		const { sends } = await get('/staged', { stream, id: staged.id });
		return [
			sends.map((send) => h('dl.fields',
				h('dt', 'Call'), h('dd', [send.kind.toLowerCase(), send.type].filter(Boolean).join(' · ')),
				send.fields?.map((field) => [h('dt', field.name), h('dd', value(field))]))),
			sends.length < staged.size && h('p', `The first ${sends.length} of ${count(staged.size, 'send')} are shown.`),
			sends.some((send) => !send.fields)
				&& h('p', 'Payloads are hidden. To see them, set ', h('code', 'management.endpoint.sluice.show-values')),
		];
	});
}
