package dev.sluice;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * Thrown by a batch listener to name the entries that failed. Each of them is retried or
 * dead-lettered by its own cause. The method is called again with the entries that it had
 * not yet taken from its list, and with all the others where a transaction has rolled
 * back their work. The rest count as handled.
 */
public final class BatchFailedException extends SluiceException {

	private final SortedMap<Integer, Throwable> failures;

	private volatile boolean rolledBack;

	/**
	 * Names one entry.
	 * @param index its place in the list that the method was given, from 0
	 */
	public BatchFailedException(int index, Throwable cause) {
		this(Map.of(index, cause));
	}

	/**
	 * Names at least one entry.
	 * @param failures the causes, by place in the list that the method was given
	 */
	public BatchFailedException(Map<Integer, ? extends Throwable> failures) {
		super(failures.size() + " of the batch's entries failed", failures.values().stream().findFirst().orElse(null));
		Assert.notEmpty(failures, "At least one entry must be named");
		this.failures = Collections.unmodifiableSortedMap(new TreeMap<>(Map.copyOf(failures)));
		if (TransactionSynchronizationManager.isActualTransactionActive()
				&& TransactionSynchronizationManager.isSynchronizationActive()) {
			TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {

				@Override
				public void afterCompletion(int status) {
					BatchFailedException.this.rolledBack = status != STATUS_COMMITTED;
				}

			});
		}
	}

	/** Returns whether this was made in a transaction that has ended without a commit. */
	public boolean isRolledBack() {
		return this.rolledBack;
	}

	/** Returns the causes, by place in the batch. */
	public SortedMap<Integer, Throwable> getFailures() {
		return this.failures;
	}

}
