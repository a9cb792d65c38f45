package dev.sluice.internal.consumer;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import dev.sluice.internal.spi.ListenerSettings;
import org.jspecify.annotations.Nullable;

/**
 * Hands waiting entries to workers, oldest first, singly or in batches, within the
 * concurrency limit. Workers are started when needed, and end when idle. One lock guards
 * all its state but the loop's own buffer.
 */
final class Dispatcher {

	private static final long KEEP_ALIVE = TimeUnit.MINUTES.toNanos(1);

	private final ReentrantLock lock = new ReentrantLock();

	private final Condition changed = this.lock.newCondition();

	private final List<HeldEntry> offered = new ArrayList<>();

	private final Deque<HeldEntry> ready = new ArrayDeque<>();

	private final RunContext context;

	private final Consumer<Dispatcher> startWorker;

	private final @Nullable Invocation[] slots;

	private final int[] freeSlots;

	private final int batchSize;

	private final long maxWait;

	private int free;

	private int workers;

	private int idleWorkers;

	private boolean exclusive;

	private boolean closed;

	/** Whether the last attempt to start a worker failed. */
	private volatile boolean shortOfThreads;

	private volatile int lowWater;

	Dispatcher(RunContext context, Consumer<Dispatcher> startWorker) {
		ListenerSettings.Batch batch = context.settings.batch();
		this.context = context;
		this.startWorker = startWorker;
		this.free = context.settings.concurrency();
		this.slots = new Invocation[this.free];
		this.freeSlots = IntStream.range(0, this.free).toArray();
		this.batchSize = (batch != null) ? batch.size() : 1;
		this.maxWait = (batch != null) ? batch.maxWait().toNanos() : 0;
	}

	/** Takes an entry from the loop. Workers see it after the next {@link #flush()}. */
	void offer(HeldEntry entry) {
		if (mustRunAlone(entry)) {
			entry.cohort = entry;
		}
		this.offered.add(entry);
	}

	void flush() {
		if (!this.offered.isEmpty() || this.shortOfThreads) {
			change(() -> this.ready.addAll(this.offered));
			this.offered.clear();
		}
	}

	/** Puts entries back at the front, in their order. */
	void putBack(List<HeldEntry> entries) {
		change(() -> {
			for (int i = entries.size() - 1; i >= 0; i--) {
				this.ready.addFirst(entries.get(i));
			}
		});
		this.context.loop.wake();
	}

	/** Removes and returns waiting entries. Called by the loop. */
	List<HeldEntry> withdraw(Predicate<HeldEntry> filter) {
		flush();
		List<HeldEntry> withdrawn = new ArrayList<>();
		change(() -> this.ready.removeIf((entry) -> filter.test(entry) && withdrawn.add(entry)));
		return withdrawn;
	}

	/** Makes workers look again at whether the listener is paused or stopping. */
	void refresh() {
		change(this.changed::signalAll);
	}

	void close() {
		change(() -> {
			this.closed = true;
			this.changed.signalAll();
		});
	}

	/**
	 * Waits for the next call to make, or returns {@code null} to end the calling worker.
	 */
	@Nullable Invocation take() {
		this.lock.lock();
		try {
			for (long wait = timeUntilReady(); wait > 0 || this.closed; wait = timeUntilReady()) {
				if (this.closed || (!await(Math.min(wait, KEEP_ALIVE)) && this.ready.isEmpty())) {
					this.workers--;
					return null;
				}
			}
			int before = this.ready.size();
			Invocation invocation = nextInvocation();
			if (before > this.lowWater && this.ready.size() <= this.lowWater) {
				this.context.loop.wake();
			}
			engageWorker();
			return invocation;
		}
		finally {
			this.lock.unlock();
		}
	}

	/**
	 * Frees the slot of a call that has ended.
	 * @param byWorker whether the caller will itself come for the next one
	 */
	void done(Invocation invocation, boolean byWorker) {
		this.lock.lock();
		try {
			this.slots[invocation.slot] = null;
			this.freeSlots[this.free++] = invocation.slot;
			this.exclusive = false;
			if (this.ready.size() < this.batchSize) {
				this.context.loop.wake();
			}
			if (!byWorker) {
				engageWorker();
			}
		}
		finally {
			this.lock.unlock();
		}
	}

	/**
	 * Stops counting a worker whose thread is stuck, so that another can take its place.
	 */
	void writeOffWorker() {
		change(() -> this.workers--);
	}

	void wakeLoopAt(int waiting) {
		this.lowWater = waiting;
	}

	int waiting() {
		return read(this.ready::size) + this.offered.size();
	}

	int idleSlots() {
		return read(() -> this.exclusive ? 0 : this.free);
	}

	List<Invocation> running() {
		return read(() -> Arrays.stream(this.slots).filter(Objects::nonNull).toList());
	}

	private boolean mustRunAlone(HeldEntry entry) {
		return entry.attempts.mustRunAlone(this.context.settings.retry().maxAttempts());
	}

	private boolean hasWork() {
		HeldEntry first = this.ready.peek();
		return first != null && this.free > 0 && !this.exclusive && !this.context.paused
				&& (this.free == this.slots.length || !mustRunAlone(first));
	}

	private long timeUntilReady() {
		if (!hasWork()) {
			return Long.MAX_VALUE;
		}
		HeldEntry first = this.ready.element();
		if (this.ready.size() >= this.batchSize || first.cohort != null || this.context.stopping) {
			return 0;
		}
		return first.heldSince + this.maxWait - Loop.time();
	}

	private Invocation nextInvocation() {
		HeldEntry first = this.ready.remove();
		List<HeldEntry> entries = (this.batchSize == 1) ? List.of(first) : batchWith(first);
		Invocation invocation = new Invocation(this.freeSlots[--this.free], entries, mustRunAlone(first));
		this.slots[invocation.slot] = invocation;
		this.exclusive = invocation.alone;
		return invocation;
	}

	private List<HeldEntry> batchWith(HeldEntry first) {
		List<HeldEntry> batch = new ArrayList<>(Math.min(this.batchSize, this.ready.size() + 1));
		batch.add(first);
		while (batch.size() < this.batchSize && !this.ready.isEmpty() && this.ready.element().cohort == first.cohort) {
			batch.add(this.ready.remove());
		}
		return batch;
	}

	/** Sets one more worker going, who does the same in turn. */
	private void engageWorker() {
		if (this.closed || !hasWork()) {
			return;
		}
		if (this.idleWorkers > 0) {
			this.changed.signal();
		}
		else if (this.workers < this.slots.length) {
			addWorker();
		}
	}

	/** Does not throw, since its callers are in the middle of handing entries on. */
	private void addWorker() {
		try {
			this.startWorker.accept(this);
			this.workers++;
			this.shortOfThreads = false;
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			this.shortOfThreads = true;
			this.context.log.warn(ListenerLog.Topic.DEFECT, "could not start a thread, and will try again", ex);
		}
	}

	/** Returns {@code false} if the time ran out. */
	@SuppressWarnings("WaitNotInLoop") // The loop is in take()
	private boolean await(long nanos) {
		this.idleWorkers++;
		try {
			return this.changed.await(nanos, TimeUnit.NANOSECONDS);
		}
		catch (InterruptedException ex) {
			// Workers end by being told to: a handler's stray interrupt must not cost one
			return true;
		}
		finally {
			this.idleWorkers--;
		}
	}

	private void change(Runnable change) {
		this.lock.lock();
		try {
			change.run();
			engageWorker();
		}
		finally {
			this.lock.unlock();
		}
	}

	private <T> T read(Supplier<T> state) {
		this.lock.lock();
		try {
			return state.get();
		}
		finally {
			this.lock.unlock();
		}
	}

}
