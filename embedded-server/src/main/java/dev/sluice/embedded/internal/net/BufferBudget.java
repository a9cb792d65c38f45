package dev.sluice.embedded.internal.net;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** Bounds the buffers of all connections together, by closing the one that holds most. */
final class BufferBudget {

	private static final long MAX_BYTES = Math.min(256 * 1024 * 1024, Runtime.getRuntime().maxMemory() / 2);

	private final Map<Connection, Long> held = new HashMap<>();

	private long total;

	void update(Connection connection) {
		release(connection);
		long bytes = connection.bufferedBytes();
		if (bytes > 0) {
			this.held.put(connection, bytes);
			this.total += bytes;
		}
		if (this.total > MAX_BYTES) {
			// Clients may have read since they were last measured
			this.held.replaceAll((other, stale) -> other.bufferedBytes());
			this.total = this.held.values().stream().mapToLong(Long::longValue).sum();
		}
		while (this.total > MAX_BYTES) {
			Connection largest = Collections.max(this.held.entrySet(), Map.Entry.comparingByValue()).getKey();
			release(largest);
			largest.close();
		}
	}

	void release(Connection connection) {
		Long bytes = this.held.remove(connection);
		this.total -= (bytes != null) ? bytes : 0;
	}

}
