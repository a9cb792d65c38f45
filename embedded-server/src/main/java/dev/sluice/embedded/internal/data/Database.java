package dev.sluice.embedded.internal.data;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import org.jspecify.annotations.Nullable;

/** One numbered keyspace: values, their expiry times and the memory that they take. */
public final class Database {

	/** The expiry time of a key that has none. */
	public static final long NEVER = -1;

	private static final int KEY_OVERHEAD = 220;

	private final LongSupplier clock;

	private final Consumer<Bytes> changeListener;

	private ScanMap<Slot> slots = new ScanMap<>();

	private NavigableSet<Slot> expiring = newExpiryIndex();

	private long memory;

	/** The listener hears of every key that is written, removed or found expired. */
	public Database(LongSupplier clock, Consumer<Bytes> changeListener) {
		this.clock = clock;
		this.changeListener = changeListener;
	}

	public @Nullable Value get(Bytes key) {
		Slot slot = liveSlot(key);
		return (slot != null) ? slot.value : null;
	}

	/** Stores a value, in place of any other, with no expiry. */
	public void put(Bytes key, Value value) {
		put(key, value, NEVER);
	}

	public void put(Bytes key, Value value, long expiresAt) {
		Slot slot = new Slot(key, value);
		Slot previous = this.slots.put(key, slot);
		if (previous != null) {
			release(previous);
		}
		schedule(slot, expiresAt);
		measure(slot);
		this.changeListener.accept(key);
	}

	public boolean remove(Bytes key) {
		Slot slot = liveSlot(key);
		if (slot != null) {
			evict(slot);
		}
		return slot != null;
	}

	/** To be called after a value was changed in place. Removes an emptied collection. */
	public void changed(Bytes key) {
		Slot slot = this.slots.get(key);
		if (slot != null && slot.value.isExhausted()) {
			evict(slot);
		}
		else if (slot != null) {
			measure(slot);
			this.changeListener.accept(key);
		}
	}

	/** To be called after a change that WATCH does not notice, such as an ack. */
	public void resized(Bytes key) {
		Slot slot = this.slots.get(key);
		if (slot != null) {
			measure(slot);
		}
	}

	public long expiresAt(Bytes key) {
		Slot slot = liveSlot(key);
		return (slot != null) ? slot.expiresAt : NEVER;
	}

	public void expireAt(Bytes key, long time) {
		Slot slot = liveSlot(key);
		if (slot != null) {
			schedule(slot, time);
			this.changeListener.accept(key);
		}
	}

	public void removeExpired() {
		while (!this.expiring.isEmpty() && isExpired(this.expiring.first())) {
			evict(this.expiring.first());
		}
	}

	/** For reading only. */
	public ScanMap<?> keys() {
		removeExpired();
		return this.slots;
	}

	public int expiringKeys() {
		return this.expiring.size();
	}

	public long memory() {
		return this.memory;
	}

	public void clear() {
		swap(new Database(this.clock, (key) -> {
		}));
	}

	public void swap(Database other) {
		ScanMap<Slot> ownSlots = this.slots;
		NavigableSet<Slot> ownExpiring = this.expiring;
		long ownMemory = this.memory;
		this.slots = other.slots;
		this.expiring = other.expiring;
		this.memory = other.memory;
		other.slots = ownSlots;
		other.expiring = ownExpiring;
		other.memory = ownMemory;
		BiConsumer<Bytes, Slot> announce = (key, slot) -> {
			this.changeListener.accept(key);
			other.changeListener.accept(key);
		};
		this.slots.forEach(announce);
		other.slots.forEach(announce);
	}

	private @Nullable Slot liveSlot(Bytes key) {
		Slot slot = this.slots.get(key);
		if (slot != null && isExpired(slot)) {
			evict(slot);
			return null;
		}
		return slot;
	}

	private boolean isExpired(Slot slot) {
		return slot.expiresAt != NEVER && slot.expiresAt < this.clock.getAsLong();
	}

	private void schedule(Slot slot, long time) {
		if (slot.expiresAt != NEVER) {
			this.expiring.remove(slot);
		}
		slot.expiresAt = time;
		if (time != NEVER) {
			this.expiring.add(slot);
		}
	}

	private void measure(Slot slot) {
		long measured = KEY_OVERHEAD + slot.key.length() + slot.value.memory();
		this.memory += measured - slot.memory;
		slot.memory = measured;
	}

	private void evict(Slot slot) {
		this.slots.remove(slot.key);
		release(slot);
		this.changeListener.accept(slot.key);
	}

	private void release(Slot slot) {
		schedule(slot, NEVER);
		this.memory -= slot.memory;
	}

	private static NavigableSet<Slot> newExpiryIndex() {
		return new TreeSet<>(
				Comparator.<Slot>comparingLong((slot) -> slot.expiresAt).thenComparing((slot) -> slot.key));
	}

	private static final class Slot {

		private final Bytes key;

		private final Value value;

		private long expiresAt = NEVER;

		private long memory;

		Slot(Bytes key, Value value) {
			this.key = key;
			this.value = value;
		}

	}

}
