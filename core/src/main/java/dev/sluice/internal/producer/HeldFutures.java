package dev.sluice.internal.producer;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import dev.sluice.EntryId;
import dev.sluice.StreamTemplate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The futures of one transaction's sends. A wait for {@code allOf} does not pass through
 * them, so the timer looks whether the transaction's thread is stuck in one. Its monitor
 * guards its state.
 */
final class HeldFutures {

	private static final Log logger = LogFactory.getLog(StreamTemplate.class);

	private final Thread owner = Thread.currentThread();

	private final ProducerTimer timer;

	private final Outcomes outcomes;

	private final Duration patience;

	private final Map<HeldFuture<EntryId>, EntryId> futures = new HashMap<>();

	private @Nullable Future<?> watch;

	private @Nullable Object lastWait;

	private volatile boolean ended;

	private volatile boolean waitsForServer;

	HeldFutures(SendPipeline pipeline, Duration patience) {
		this.timer = pipeline.timer();
		this.outcomes = pipeline.outcomes();
		this.patience = patience;
	}

	synchronized CompletableFuture<EntryId> add(HeldSend held) {
		HeldFuture<EntryId> future = HeldFuture.of(held,
				() -> Thread.currentThread().equals(this.owner) && !this.ended);
		this.futures.put(future, held.id());
		if (this.watch == null) {
			this.watch = this.timer.every(this.patience.dividedBy(2), this::look);
		}
		return future;
	}

	/** Runs a step of Sluice's own, whose waits for the server end by themselves. */
	boolean unwatched(BooleanSupplier step) {
		this.waitsForServer = true;
		try {
			return step.getAsBoolean();
		}
		finally {
			this.waitsForServer = false;
		}
	}

	/** Says that the transaction has ended, so that its thread may wait. */
	synchronized void end() {
		this.ended = true;
		this.futures.clear();
		if (this.watch != null) {
			this.watch.cancel(false);
		}
	}

	/** Returns whether it was in the same wait for a future at the last look. */
	private boolean ownerIsStuck() {
		Object before = this.lastWait;
		Object wait = this.waitsForServer ? null : LockSupport.getBlocker(this.owner);
		this.lastWait = wait;
		return wait != null && wait.equals(before) && wait.getClass().getNestHost() == CompletableFuture.class;
	}

	private synchronized void look() {
		if (!ownerIsStuck() || this.futures.keySet().stream().noneMatch(HeldFuture::isAwaited)) {
			return;
		}
		logger.warn("Thread " + this.owner.getName() + " waits for a future inside a transaction that has called "
				+ "sendAsync. Those sends leave only after the commit, so their futures now complete with pending IDs. "
				+ "Use sendAll, or wait after the commit.");
		Map<CompletableFuture<EntryId>, EntryId> stuck = new HashMap<>(this.futures);
		this.futures.clear();
		this.outcomes.callBack(() -> stuck.forEach(CompletableFuture::complete));
	}

}
