package dev.sluice.internal.consumer;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import dev.sluice.EntryId;
import org.jspecify.annotations.Nullable;

/**
 * Where a listener stands on each stream key, kept from one run to the next. Runs never
 * overlap, but their threads differ.
 */
final class Positions {

	private final Map<String, EntryId> byKey = new ConcurrentHashMap<>();

	@Nullable EntryId get(String key) {
		return this.byKey.get(key);
	}

	void put(String key, EntryId position) {
		this.byKey.put(key, position);
	}

}
