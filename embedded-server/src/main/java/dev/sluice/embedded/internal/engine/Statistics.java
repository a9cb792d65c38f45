package dev.sluice.embedded.internal.engine;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The counters that INFO reports. */
public final class Statistics {

	/** Scripts can invent error codes without end. */
	private static final int MAX_ERROR_CODES = 128;

	private final Map<Command, Counters> commands = new LinkedHashMap<>();

	private final Map<String, Long> errors = new TreeMap<>();

	private long connections;

	public void reset() {
		this.commands.clear();
		this.errors.clear();
		this.connections = 0;
	}

	public Map<Command, Counters> commands() {
		return this.commands;
	}

	public Map<String, Long> errors() {
		return this.errors;
	}

	public long connections() {
		return this.connections;
	}

	void connected() {
		this.connections++;
	}

	void called(Command command, long nanos) {
		Counters counters = of(command);
		counters.calls++;
		counters.nanos += nanos;
	}

	void failed(Command command) {
		of(command).failed++;
	}

	void rejected(Command command) {
		of(command).rejected++;
	}

	void error(String text) {
		int space = text.indexOf(' ');
		String code = (space > 0 && space <= 32) ? text.substring(0, space) : "ERR";
		if (this.errors.size() < MAX_ERROR_CODES || this.errors.containsKey(code)) {
			this.errors.merge(code, 1L, Long::sum);
		}
	}

	private Counters of(Command command) {
		return this.commands.computeIfAbsent(command, (key) -> new Counters());
	}

	public static final class Counters {

		private long calls;

		private long nanos;

		private long rejected;

		private long failed;

		public long calls() {
			return this.calls;
		}

		public String describe() {
			return String.format(Locale.ROOT, "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
					this.calls, this.nanos / 1000, this.nanos / 1000.0 / Math.max(1, this.calls), this.rejected,
					this.failed);
		}

	}

}
