package dev.sluice.embedded.internal.engine;

import java.util.Locale;

/** The numeric settings that CONFIG SET can change and that the server obeys. */
public enum Setting {

	MAXMEMORY(0, 0, Long.MAX_VALUE),

	MAXCLIENTS(10_000, 1, 4_294_967_295L),

	BUSY_REPLY_THRESHOLD(5000, 0, Long.MAX_VALUE),

	STREAM_NODE_MAX_ENTRIES(100, 0, Long.MAX_VALUE),

	STREAM_NODE_MAX_BYTES(4096, 0, Long.MAX_VALUE),

	STREAM_IDMP_DURATION(100, 1, 86_400),

	STREAM_IDMP_MAXSIZE(100, 1, 10_000);

	private final long initial;

	private final long min;

	private final long max;

	Setting(long initial, long min, long max) {
		this.initial = initial;
		this.min = min;
		this.max = max;
	}

	public String configName() {
		return name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

	public long min() {
		return this.min;
	}

	public long max() {
		return this.max;
	}

	long initial() {
		return this.initial;
	}

}
