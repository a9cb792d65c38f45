package dev.sluice.system.admin;

import java.util.List;

import dev.sluice.system.TestServer;

/** One stream key, handled with plain commands as another program would. */
record Raw(TestServer server, String key) {

	private static final String FILL = """
			for i = tonumber(ARGV[2]), tonumber(ARGV[3]) do
			  redis.call('XADD', KEYS[1], ARGV[1] == '*' and '*' or ARGV[1] .. '-' .. i, 'n', i)
			end""";

	private static final String READ = """
			local reply = redis.call('XREADGROUP', 'GROUP', ARGV[1], ARGV[2], 'COUNT', ARGV[3], 'STREAMS', KEYS[1], '>')
			for _, entry in ipairs(reply and ARGV[4] == 'ack' and reply[1][2] or {}) do
			  redis.call('XACK', KEYS[1], ARGV[1], entry[1])
			end""";

	/** Appends entries at the server's time, with the field {@code n} from 1. */
	Raw fill(int count) {
		return fill("*", 1, count);
	}

	/** Appends the entries {@code millis-from} to {@code millis-to}. */
	Raw fill(Object millis, int from, int to) {
		// One script for all could keep a primary silent for long enough to be replaced
		for (int first = from; first <= to; first += 5000) {
			this.server.call("EVAL", FILL, 1, this.key, millis, first, Math.min(to, first + 4999));
		}
		return this;
	}

	Raw group(String group) {
		this.server.call("XGROUP", "CREATE", this.key, group, "0", "MKSTREAM");
		return this;
	}

	/** Reads entries and leaves them pending. */
	Raw hold(String group, String consumer, int count) {
		this.server.call("EVAL", READ, 1, this.key, group, consumer, count, "hold");
		return this;
	}

	/** Reads entries and acknowledges them. */
	Raw consume(String group, int count) {
		this.server.call("EVAL", READ, 1, this.key, group, "worker", count, "ack");
		return this;
	}

	long length() {
		return this.server.callLong("XLEN", this.key);
	}

	List<String> ids() {
		return idsFrom("-");
	}

	List<String> idsFrom(String start) {
		return this.server.callList("XRANGE", this.key, start, "+")
			.stream()
			.map((entry) -> (String) ((List<?>) entry).get(0))
			.toList();
	}

}
