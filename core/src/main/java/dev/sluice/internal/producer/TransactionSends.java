package dev.sluice.internal.producer;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

import dev.sluice.EntryId;
import dev.sluice.ScheduledSend;
import dev.sluice.SendException;
import dev.sluice.SluiceException;
import dev.sluice.StreamTemplate;
import dev.sluice.internal.staging.StageOrigin;
import dev.sluice.internal.staging.Staging;
import dev.sluice.internal.staging.TransactionDatabase;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.core.Ordered;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The sends of one transaction. They are collected in memory, staged before its commit
 * and released after it. The transaction's thread owns its state.
 */
final class TransactionSends implements TransactionSynchronization {

	private static final int MAX_SENDS = 100_000;

	private static final long MAX_BYTES = 256L << 20;

	private static final Log logger = LogFactory.getLog(StreamTemplate.class);

	private final Producer producer;

	private final Staging staging;

	private final StageWriter stages;

	private final HeldFutures futures;

	private final boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();

	private final List<HeldSend> sends = new ArrayList<>();

	private final Map<ScheduledSend, HeldSend> scheduled = new HashMap<>();

	/** What was cancelled, in order. */
	private final Set<ScheduledSend> cancelled = new LinkedHashSet<>();

	private final Map<Object, Savepoint> savepoints = new HashMap<>();

	private Phase phase = CallStack.transactionPhase();

	/** How many of the sends have been staged. */
	private int staged;

	private long bytes;

	/** Whether it is a resource of the thread, and so is found without a search. */
	private boolean bound;

	/** Whether the application's check has been told of this transaction. */
	private boolean announced;

	private TransactionDatabase.@Nullable Transaction database;

	private @Nullable StageOrigin origin;

	/** Why it must not commit, even if its caller has swallowed the exception. */
	private @Nullable RuntimeException failure;

	private TransactionSends(Producer producer, Staging staging) {
		this.producer = producer;
		this.staging = staging;
		this.stages = new StageWriter(producer, staging);
		this.futures = new HeldFutures(producer.pipeline(), producer.settings().timeout());
	}

	/** Makes those of this thread's transaction. */
	static TransactionSends register(Producer producer, Staging staging) {
		TransactionSends sends = new TransactionSends(producer, staging);
		if (sends.hasCommitted()) {
			return sends;
		}
		// During a commit it may be too late for the callback that unbinds it
		sends.bound = sends.phase == Phase.OPEN;
		sends.resume();
		TransactionSynchronizationManager.registerSynchronization(sends);
		// Last, so that what other callbacks send is staged in one go
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {

			@Override
			public void beforeCommit(boolean readOnly) {
				sends.prepareCommit();
			}

		});
		return sends;
	}

	boolean belongsTo(Producer producer) {
		return this.producer.equals(producer);
	}

	boolean hasCommitted() {
		return this.phase == Phase.COMMITTED;
	}

	List<String> streams() {
		return this.sends.stream().filter((held) -> !held.isDecided()).map((held) -> held.send().stream()).toList();
	}

	/** Takes a send. Call {@link #stageIfLate()} after the last one of a call. */
	HeldSend add(PendingSend send) {
		HeldSend held = new HeldSend(send);
		if (this.sends.size() >= MAX_SENDS || this.bytes + send.size() > MAX_BYTES) {
			String reason = "a transaction can have at most " + MAX_SENDS + " sends and " + (MAX_BYTES >> 20)
					+ " MB. Use the outbox, or SendOptions.withAfterCommit(false)";
			held.fail(SendException.Outcome.NOT_WRITTEN, null, reason, null);
			publish(List.of(held));
			this.failure = new SendException(send.stream(), SendException.Outcome.NOT_WRITTEN, null, reason, null);
			throw this.failure;
		}
		this.bytes += send.size();
		this.sends.add(held);
		held.scheduled().ifPresent((name) -> this.scheduled.put(name, held));
		return held;
	}

	CompletableFuture<EntryId> futureOf(HeldSend held) {
		return this.futures.add(held);
	}

	/** Stages what was added, if the commit has begun and so will not. */
	void stageIfLate() {
		if (this.phase == Phase.COMMITTING) {
			failingTheTransaction(this::stage);
		}
	}

	/** Cancels with the commit, and tells whether the entry was waiting. */
	boolean cancel(ScheduledSend send) {
		if (this.cancelled.contains(send)) {
			return false;
		}
		HeldSend own = this.scheduled.get(send);
		String key = (own != null) ? own.stagedIn() : null;
		failingTheTransaction(() -> {
			if (key != null) {
				this.stages.cancel(send, key, origin());
			}
			// Staged at once, so that the entry cannot fall due after a true answer
			if (own != null || this.stages.holdAndCancel(send, origin())) {
				this.cancelled.add(send);
			}
		});
		return this.cancelled.contains(send);
	}

	/** First, so that other callbacks find the sends made, and send after them. */
	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	@Override
	public void suspend() {
		if (this.bound) {
			TransactionSynchronizationManager.unbindResource(this.producer);
		}
	}

	@Override
	public void resume() {
		if (this.bound) {
			TransactionSynchronizationManager.bindResource(this.producer, this);
		}
	}

	@Override
	public void savepoint(Object savepoint) {
		this.savepoints.put(savepoint,
				new Savepoint(this.sends.size(), this.cancelled.size(), this.stages.count(), this.announced));
	}

	@Override
	public void savepointRollback(Object savepoint) {
		// A savepoint that is not known was set before the first send
		Savepoint kept = this.savepoints.getOrDefault(savepoint, new Savepoint(0, 0, 0, false));
		List<HeldSend> undone = this.sends.subList(Math.min(kept.sends(), this.sends.size()), this.sends.size());
		for (HeldSend held : undone) {
			this.bytes -= held.send().size();
			held.scheduled().ifPresent(this.scheduled::remove);
		}
		abandon(undone, "its transaction was rolled back to a savepoint");
		undone.clear();
		if (this.cancelled.size() > kept.cancelled()) {
			this.cancelled.stream().skip(kept.cancelled()).toList().forEach(this.cancelled::remove);
		}
		this.staged = Math.min(this.staged, this.sends.size());
		this.announced &= kept.announced();
		if (!this.stages.dropFrom(kept.stages())) {
			this.failure = new SluiceException("Redis did not confirm that the sends after a savepoint are dropped, "
					+ "so the transaction is rolled back");
			if (this.phase == Phase.COMMITTING) {
				throw this.failure;
			}
		}
	}

	private void prepareCommit() {
		this.phase = Phase.COMMITTING;
		try {
			if (this.failure != null) {
				throw this.failure;
			}
			if (this.origin != null) {
				// The database was asked some statements ago
				this.database = this.staging.database().current().orElse(null);
			}
			stage();
			if (this.stages.count() > 0) {
				announce();
			}
		}
		catch (RuntimeException ex) {
			this.failure = ex;
			this.phase = Phase.ABORTED;
			// Spring does not roll back after an exception of its own kind
			throw (ex instanceof TransactionException) ? new SluiceException(String.valueOf(ex.getMessage()), ex) : ex;
		}
	}

	@Override
	public void beforeCompletion() {
		unbind();
		// Another callback may have run a statement that failed since the staging
		if (this.phase == Phase.COMMITTING && this.database != null
				&& TransactionSynchronizationManager.getSynchronizations().size() > 2 && this.database.isAborted()) {
			this.phase = Phase.ABORTED;
		}
	}

	@Override
	public void afterCommit() {
		if (this.phase == Phase.ABORTED) {
			throw new UnexpectedRollbackException(
					"The database had aborted the transaction before its commit, so its sends are dropped");
		}
		if (this.phase != Phase.COMMITTED) {
			this.phase = Phase.COMMITTED;
			this.stages.release();
			// What is left was scheduled and cancelled again
			this.sends.stream().filter((held) -> !held.isDecided()).forEach((held) -> held.succeed(null));
			this.futures.end();
			publish(this.sends);
		}
	}

	@Override
	public void afterCompletion(int status) {
		// After some exceptions Spring leaves out beforeCompletion
		unbind();
		if (status == STATUS_COMMITTED && this.phase != Phase.ABORTED) {
			afterCommit();
			return;
		}
		this.futures.end();
		// JPA reports a commit whose answer was lost as rolled back
		boolean inDoubt = this.phase == Phase.COMMITTING && this.stages.count() > 0
				&& (status == STATUS_UNKNOWN || (this.database != null && this.database.isCutOff()));
		if (!inDoubt) {
			this.stages.drop(this.failure == null);
			abandon(this.sends, "its transaction was rolled back");
			return;
		}
		String reason = "it is not known whether transaction " + this.stages.transactionId()
				+ " committed. Its sends stay staged until that is known";
		logger.warn("A commit failed, and " + reason);
		this.stages.leave();
		this.sends.forEach((held) -> held.fail(SendException.Outcome.MAY_HAVE_BEEN_WRITTEN, null, reason, null));
		publish(this.sends);
	}

	private void unbind() {
		suspend();
		this.bound = false;
	}

	private void stage() {
		List<HeldSend> fresh = this.sends.subList(this.staged, this.sends.size());
		List<HeldSend> wanted = fresh.stream()
			.filter((held) -> held.scheduled().filter(this.cancelled::contains).isEmpty())
			.toList();
		this.staged = this.sends.size();
		if (wanted.isEmpty()) {
			return;
		}
		try {
			this.stages.write(wanted, origin());
		}
		catch (RuntimeException ex) {
			wanted.forEach((held) -> held.fail(SendException.Outcome.NOT_WRITTEN, null, "it could not be staged", ex));
			throw ex;
		}
	}

	private StageOrigin origin() {
		if (this.origin == null) {
			this.database = this.staging.database().current().orElse(null);
			this.origin = new StageOrigin(this.staging.producerId(),
					(this.database != null) ? this.database.token() : "",
					!this.readOnly && this.staging.check().get().isPresent(), false);
		}
		if (this.phase != Phase.COMMITTING) {
			return this.origin;
		}
		announce();
		// Whether a read-only transaction commits makes no difference to any data
		return this.readOnly ? this.origin.afterCommit() : this.origin;
	}

	private void announce() {
		if (!this.announced && !this.readOnly) {
			this.announced = true;
			this.staging.check().get().ifPresent((check) -> check.beforeCommit(this.stages.transactionId()));
		}
	}

	private void failingTheTransaction(Runnable step) {
		try {
			step.run();
		}
		catch (RuntimeException ex) {
			this.failure = ex;
			throw ex;
		}
	}

	private void abandon(List<HeldSend> sends, String reason) {
		// One for each stream, since a stack trace for each of many sends would be slow
		Map<String, SendException> failures = new HashMap<>();
		sends.forEach((held) -> held.rollBack(failures.computeIfAbsent(held.send().stream(),
				(stream) -> new SendException(stream, SendException.Outcome.NOT_WRITTEN, null, reason, null))));
		publish(sends);
	}

	private void publish(List<HeldSend> sends) {
		this.producer.pipeline().outcomes().publish(sends.stream().map(HeldSend::send).toList());
	}

	/** How far a transaction is. */
	enum Phase {

		/** Its commit has not begun, so sends are collected. */
		OPEN,

		/** The time for staging may have passed, so each send is staged at once. */
		COMMITTING,

		/** It will not commit, even where the database calls its rollback a success. */
		ABORTED,

		/** Sends leave at once. */
		COMMITTED

	}

	/** How much had been done when a savepoint was set. */
	private record Savepoint(int sends, int cancelled, int stages, boolean announced) {
	}

}
