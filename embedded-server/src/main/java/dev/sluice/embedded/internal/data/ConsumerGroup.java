package dev.sluice.embedded.internal.data;

import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongConsumer;

import org.jspecify.annotations.Nullable;

/** A group's place in a stream, its consumers and its pending entries. */
public final class ConsumerGroup {

	/** The number of entries read, when it is not known. */
	public static final long UNKNOWN = -1;

	private static final int PENDING_OVERHEAD = 200;

	private static final int NAME_OVERHEAD = 250;

	private final Bytes name;

	private final LongConsumer memoryListener;

	private final NavigableMap<Bytes, GroupConsumer> consumers = new TreeMap<>();

	private final NavigableMap<StreamId, PendingEntry> pending = new TreeMap<>();

	/** Built at the first CLAIM, since most groups never need it. */
	private @Nullable NavigableSet<PendingEntry> byIdleTime;

	private StreamId lastDeliveredId = StreamId.MIN;

	private long entriesRead = UNKNOWN;

	private long turns;

	private long memory;

	ConsumerGroup(Bytes name, LongConsumer memoryListener) {
		this.name = name;
		this.memoryListener = memoryListener;
		account(NAME_OVERHEAD + name.length());
	}

	public Bytes name() {
		return this.name;
	}

	public StreamId lastDeliveredId() {
		return this.lastDeliveredId;
	}

	public long entriesRead() {
		return this.entriesRead;
	}

	public void moveTo(StreamId lastDeliveredId, long entriesRead) {
		this.lastDeliveredId = lastDeliveredId;
		this.entriesRead = entriesRead;
	}

	/** For reading only. */
	public NavigableMap<Bytes, GroupConsumer> consumers() {
		return this.consumers;
	}

	/** For reading only. */
	public NavigableMap<StreamId, PendingEntry> pending() {
		return this.pending;
	}

	/** For reading only: the pending entries, longest idle first. */
	public NavigableSet<PendingEntry> byIdleTime() {
		if (this.byIdleTime == null) {
			this.byIdleTime = new TreeSet<>((a, b) -> (a.deliveryTime() != b.deliveryTime())
					? Long.compare(a.deliveryTime(), b.deliveryTime()) : Long.compare(a.turn(), b.turn()));
			this.byIdleTime.addAll(this.pending.values());
		}
		return this.byIdleTime;
	}

	/** Finds or creates a consumer, and notes that it was seen. */
	public GroupConsumer see(Bytes name, long now) {
		GroupConsumer consumer = this.consumers.get(name);
		if (consumer == null) {
			consumer = new GroupConsumer(name);
			this.consumers.put(name, consumer);
			account(NAME_OVERHEAD + name.length());
		}
		consumer.seenAt(now);
		return consumer;
	}

	/** Returns the number of pending entries that went with the consumer. */
	public int deleteConsumer(Bytes name) {
		GroupConsumer consumer = this.consumers.remove(name);
		if (consumer == null) {
			return 0;
		}
		List<StreamId> ids = List.copyOf(consumer.pending().keySet());
		ids.forEach(this::acknowledge);
		account(-(NAME_OVERHEAD + name.length()));
		return ids.size();
	}

	/** Makes an entry pending, in place of any earlier record of it. */
	public void assign(StreamId id, @Nullable GroupConsumer owner, long deliveryTime, long deliveryCount) {
		PendingEntry entry = new PendingEntry(id, owner, deliveryTime, deliveryCount, this.turns++);
		PendingEntry previous = this.pending.put(id, entry);
		if (previous != null) {
			unlink(previous);
		}
		if (owner != null) {
			owner.pending().put(id, entry);
		}
		if (this.byIdleTime != null) {
			this.byIdleTime.add(entry);
		}
		account(PENDING_OVERHEAD);
	}

	public boolean acknowledge(StreamId id) {
		PendingEntry entry = this.pending.remove(id);
		if (entry != null) {
			unlink(entry);
		}
		return entry != null;
	}

	private void unlink(PendingEntry entry) {
		if (entry.owner() != null) {
			entry.owner().pending().remove(entry.id());
		}
		if (this.byIdleTime != null) {
			this.byIdleTime.remove(entry);
		}
		account(-PENDING_OVERHEAD);
	}

	private void account(long bytes) {
		this.memory += bytes;
		this.memoryListener.accept(bytes);
	}

	long memory() {
		return this.memory;
	}

}
