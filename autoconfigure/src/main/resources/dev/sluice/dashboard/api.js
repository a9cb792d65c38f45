// Talks to the actuator endpoint. Its address follows from this file's, whatever prefix or proxy is in front.

const ENDPOINT = new URL('..', import.meta.url).href.slice(0, -1);
const TIMEOUT = 20_000;

class Refusal extends Error {
	constructor(message, status) {
		super(message);
		this.status = status;
	}
}

export function get(path, parameters) {
	return request(path, parameters, {});
}

export function post(path, body) {
	return change(path, {}, { method: 'POST', body: JSON.stringify(body) });
}

export function remove(path, parameters) {
	return change(path, parameters, { method: 'DELETE' });
}

async function change(path, parameters, options) {
	const attempts = csrfHeaders(await get('/ui/csrf'));
	for (;;) {
		try {
			return await request(path, parameters, options, attempts.shift());
		} catch (error) {
			if (attempts.length === 0 || ![401, 403].includes(error.status)) {
				throw error;
			}
		}
	}
}

/** Spring Security set up for a single-page application wants its cookie's value; otherwise the masked token. */
function csrfHeaders(masked) {
	const cookie = /(?:^|; )XSRF-TOKEN=([^;]+)/.exec(document.cookie);
	return cookie && 'X-XSRF-TOKEN' in masked ? [{ 'X-XSRF-TOKEN': cookie[1] }, masked] : [masked];
}

async function request(path, parameters = {}, options, headers) {
	const url = new URL(ENDPOINT + path);
	Object.entries(parameters).filter(([, value]) => value).forEach(([name, value]) => url.searchParams.set(name, value));
	const response = await fetch(url, {
		...options,
		headers: { Accept: 'application/json', ...(options.body && { 'Content-Type': 'application/json' }), ...headers },
		cache: 'no-store',
		redirect: 'manual',
		signal: AbortSignal.timeout(TIMEOUT),
	}).catch(() => {
		throw new Refusal(options.method
			? 'The application did not answer. The change may have been made all the same.'
			: 'The application does not answer.');
	});
	const body = await response.json().catch(() => null);
	if (!response.ok || !body) {
		throw new Refusal(explain(response, body), response.status);
	}
	return body;
}

function explain(response, body) {
	if (response.type === 'opaqueredirect' || response.status === 401) {
		return 'You are signed out. Reload the page to sign in.';
	}
	if (response.status === 403) {
		return 'You are not allowed to do that.';
	}
	return body?.message ?? `The application answered with status ${response.status}.`;
}
