package dev.sluice.internal.consumer;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

import dev.sluice.internal.redis.EntryRef;
import dev.sluice.internal.redis.QueuePlace;
import dev.sluice.internal.redis.SettleCommands;
import dev.sluice.internal.spi.Delivery;
import dev.sluice.internal.spi.Entry;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;

/**
 * An entry between its arrival and its confirmed outcome. It passes from the loop to a
 * worker and back, and returns once its handler has ended and it has an outcome, so that
 * no retry can start beside a handler that still runs.
 */
final class HeldEntry implements Delivery, Runnable {

	final Partition partition;

	final EntryRef ref;

	final Attempts attempts;

	final long heldSince;

	/** Until when no other consumer can have taken it. */
	volatile long leasedUntil;

	/** Set once the server no longer has it pending under this consumer. */
	volatile boolean lost;

	/** Set if the server no longer has its body. */
	volatile boolean deleted;

	/** Whether the server has counted the attempt that is being made. */
	boolean charged;

	/** Entries are batched only with those that have the same value here. */
	@Nullable Object cohort;

	/** -1 if no handler ran. */
	long handlingNanos = -1;

	// The rest of these fields belong to the loop

	/** 0 until known. */
	long size;

	/** Whether its size counts towards the listener's bytes. */
	boolean weighed;

	/** Whether the loop has it back and is telling the server. */
	boolean settling;

	/** Whether the server has since delivered the same entry here again. */
	boolean replaced;

	boolean reportedAsForgotten;

	@Nullable QueuePlace place;

	KeyLanes.@Nullable Lane lane;

	private final RunContext context;

	private final Consumer<HeldEntry> settler;

	private final @Nullable CompletableFuture<Boolean> settled;

	private @Nullable Entry body;

	private @Nullable Outcome outcome;

	private boolean ended;

	HeldEntry(RunContext context, Partition partition, EntryRef ref, Attempts attempts, long askedAt,
			Consumer<HeldEntry> settler) {
		this.context = context;
		this.partition = partition;
		this.ref = ref;
		this.attempts = attempts;
		this.charged = attempts.charged();
		this.heldSince = context.loop.now();
		this.leasedUntil = askedAt + context.lease;
		this.settler = settler;
		this.settled = attempts.suspect() ? new CompletableFuture<>() : null;
	}

	/** Completes when the listener has let go of this entry, which must be a suspect. */
	CompletableFuture<Boolean> settled() {
		return Objects.requireNonNull(this.settled);
	}

	boolean hasBody() {
		return this.body != null;
	}

	void setBody(Entry body) {
		this.body = body;
	}

	/** Proposes an outcome. The first one counts. */
	void decide(Outcome proposed) {
		synchronized (this) {
			if (this.outcome != null) {
				return;
			}
			this.outcome = proposed;
			if (!this.ended) {
				return;
			}
		}
		this.context.loop.execute(this);
	}

	/**
	 * Says that no handler has the entry any more.
	 * @param fallback the outcome if none was decided, or {@code null} to await a manual
	 * one
	 */
	void end(@Nullable Outcome fallback) {
		synchronized (this) {
			this.ended = true;
			if (this.outcome == null) {
				this.outcome = fallback;
			}
			if (this.outcome == null) {
				return;
			}
		}
		this.context.loop.executeSoon(this);
	}

	synchronized boolean isDecided() {
		return this.outcome != null;
	}

	synchronized boolean isGivenBack() {
		return this.outcome == Outcome.Plain.GIVE_BACK;
	}

	synchronized boolean awaitsAcknowledgment() {
		return this.ended && this.outcome == null;
	}

	Outcome outcome() {
		return Objects.requireNonNull(this.outcome);
	}

	/** Arrives back on the loop. */
	@Override
	public void run() {
		this.settler.accept(this);
	}

	@Override
	public String stream() {
		return this.partition.stream;
	}

	@Override
	public int partition() {
		return this.partition.index;
	}

	@Override
	public Entry entry() {
		return (this.body != null) ? this.body : new Entry(this.ref.id(), new byte[0][]);
	}

	@Override
	public int attempt() {
		return this.attempts.number();
	}

	@Override
	public long fencingToken() {
		return this.partition.scope.token();
	}

	@Override
	public void ack() {
		decide(Outcome.Plain.ACK);
	}

	@Override
	public void skip() {
		decide(Outcome.Plain.SKIP);
	}

	@Override
	public void nack() {
		decide(this.context.failures.afterNack(this, null));
	}

	@Override
	public void nack(Duration delay) {
		Assert.isTrue(!delay.isNegative(), () -> "A retry delay must not be negative, but is " + delay);
		decide(this.context.failures.afterNack(this, delay));
	}

	@Override
	public void release() {
		decide(this.context.settings.tracked() ? Outcome.Plain.RELEASE
				: this.context.failures.giveUp("The listener called release()"));
	}

	@Override
	public void reject(String reason) {
		decide(this.context.failures.giveUp(Objects.requireNonNull(reason, "The reason must not be null")));
	}

	@Override
	public void fail(Throwable cause) {
		if (!isDecided()) {
			decide(this.context.failures.afterFailure(this, cause));
		}
	}

	@Override
	public boolean canForwardTo(String streamKey) {
		return this.context.settings.tracked()
				&& this.context.redis.slot(streamKey) == this.context.redis.slot(this.partition.key());
	}

	@Override
	public void forward(String streamKey, List<byte[][]> outputs) {
		if (outputs.stream().anyMatch((fields) -> fields.length / 2 > SettleCommands.MAX_FIELDS)) {
			reject("An output has more than " + SettleCommands.MAX_FIELDS + " fields");
		}
		decide(outputs.isEmpty() ? Outcome.Plain.ACK : new Outcome.Forward(streamKey, outputs));
	}

	@Override
	public String toString() {
		return "entry " + entry().id() + " of '" + this.partition.key() + "'";
	}

}
