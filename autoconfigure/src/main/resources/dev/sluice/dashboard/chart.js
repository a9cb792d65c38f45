// A figure with its recent past as a small area chart, whose scale starts at 0.

import { h } from './dom.js';
import { duration, number } from './format.js';

const WIDTH = 200;
const HEIGHT = 48;
const TOP = 3;
const SHORTEST_SPAN = 30_000;
// Or an entry or two in flight would look like a storm
const SMALLEST_SCALE = 10;

/** Draws the property `key` of each moment in `history`, with a gap wherever that is unknown. */
export function chart({ key, label, hint, value, unit, history, absent }) {
	const known = history.filter((moment) => moment[key] != null);
	const peak = Math.max(0, ...known.map((moment) => moment[key]));
	const span = Math.max(SHORTEST_SPAN, history[0]?.agoMillis ?? 0);
	const x = (moment) => (WIDTH * (1 - moment.agoMillis / span)).toFixed(1);
	const y = (moment) => (HEIGHT - 1 - (HEIGHT - 1 - TOP) * moment[key] / Math.max(peak, SMALLEST_SCALE)).toFixed(1);
	const shapes = runs(history, key).map((run) => {
		const line = run.map((moment) => `${x(moment)},${y(moment)}`).join(' ');
		return [
			h('svg:polygon', { points: `${x(run[0])},${HEIGHT} ${line} ${x(run.at(-1))},${HEIGHT}` }),
			h('svg:polyline', { points: line }),
		];
	});
	return h(`figure.chart.${key}`, { title: hint },
		h('figcaption', h('span', label), h('b', number(value), value != null && unit && h('small', unit))),
		h('svg:svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' }, shapes),
		h('div.axis', known.length
			? [h('span', `last ${duration(span)}`), h('span', `peak ${number(peak)}`)]
			: h('span', absent ?? 'no figures yet')));
}

function runs(history, key) {
	const found = [[]];
	history.forEach((moment) => moment[key] == null ? found.push([]) : found.at(-1).push(moment));
	return found.filter((run) => run.length > 0);
}
