package dev.sluice.internal.consumer;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import dev.sluice.StreamHeaders;
import dev.sluice.internal.codec.EntryFormat;
import dev.sluice.internal.codec.IncomingHeaders;
import dev.sluice.internal.context.PropagatedHeaders;
import dev.sluice.internal.spi.ListenerSettings;
import dev.sluice.internal.spi.StreamSettings;
import org.jspecify.annotations.Nullable;

/**
 * Splits a batch whose entries differ in a header of {@code batch.group-by}. Immutable.
 */
final class BatchGroups {

	private final List<String> names;

	private final Map<String, EntryFormat> formats = new HashMap<>();

	BatchGroups(ListenerSettings settings, StreamSettings.Source streams) {
		ListenerSettings.Batch batch = settings.batch();
		this.names = (batch != null) ? batch.groupBy() : List.of();
		settings.streams().forEach((stream) -> this.formats.put(stream, new EntryFormat(streams.get(stream).format())));
	}

	/** Leaves the call its first group, and puts each other one back as a batch. */
	void split(Invocation invocation, Dispatcher dispatcher) {
		if (this.names.isEmpty() || invocation.entries.size() == 1) {
			return;
		}
		Map<List<@Nullable Object>, List<HeldEntry>> byValues = new LinkedHashMap<>();
		for (HeldEntry entry : invocation.entries) {
			byValues.computeIfAbsent(valuesOf(entry), (values) -> new ArrayList<>()).add(entry);
		}
		List<List<HeldEntry>> groups = List.copyOf(byValues.values());
		List<HeldEntry> others = new ArrayList<>();
		for (List<HeldEntry> group : groups.subList(1, groups.size())) {
			Object cohort = new Object();
			group.forEach((entry) -> entry.cohort = cohort);
			others.addAll(group);
		}
		if (!others.isEmpty()) {
			invocation.entries = groups.get(0);
			dispatcher.putBack(others);
		}
	}

	private List<@Nullable Object> valuesOf(HeldEntry entry) {
		List<@Nullable Object> values = new ArrayList<>();
		Map<String, Object> headers;
		try {
			headers = IncomingHeaders.of(entry.entry(), Objects.requireNonNull(this.formats.get(entry.stream())));
		}
		catch (RuntimeException ex) {
			// It goes alone, and fails for the same reason when it is read
			values.add(entry);
			return values;
		}
		headers.put(StreamHeaders.STREAM, entry.stream());
		for (String name : this.names) {
			Object value = PropagatedHeaders.find(headers, name);
			values.add((value instanceof byte[] bytes) ? ByteBuffer.wrap(bytes) : value);
		}
		return values;
	}

}
