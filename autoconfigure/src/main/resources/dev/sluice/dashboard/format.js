// Figures as people read them. What is unknown shows as a dash, never as 0.

export const UNKNOWN = '–';

const WHOLE = new Intl.NumberFormat('en');
const SHORT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export function number(value) {
	if (value == null) {
		return UNKNOWN;
	}
	return value >= 100_000 || value < 10 ? SHORT.format(value) : WHOLE.format(Math.round(value));
}

export function count(value, one, many = `${one}s`) {
	return `${number(value)} ${value === 1 ? one : many}`;
}

export function bytes(value) {
	return scaled(value, [['GB', 2 ** 30], ['MB', 2 ** 20], ['KB', 2 ** 10], ['B', 1]]);
}

export function duration(millis) {
	return scaled(millis, [['d', 86_400_000], ['h', 3_600_000], ['min', 60_000], ['s', 1000], ['ms', 1]]);
}

export function moment(instant) {
	return new Date(instant).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}

/** Indents JSON by its tokens. Parsing and writing it again would round long numbers. */
export function indented(text) {
	try {
		JSON.parse(text);
	} catch {
		return text;
	}
	let depth = 0;
	const line = () => `\n${'  '.repeat(Math.min(depth, 20))}`;
	return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
		switch (token) {
			case '{': case '[': depth++; return token + line();
			case '}': case ']': depth--; return line() + token;
			case ',': return token + line();
			case ':': return ': ';
			default: return token.trim();
		}
	});
}

function scaled(value, units) {
	if (value == null) {
		return UNKNOWN;
	}
	const [unit, size] = units.find(([, least]) => value >= least) ?? units.at(-1);
	return `${number(value / size)} ${unit}`;
}
