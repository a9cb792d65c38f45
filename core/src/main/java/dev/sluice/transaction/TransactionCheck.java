package dev.sluice.transaction;

/**
 * A bean that tells what became of a transaction whose sends were left staged, as after a
 * crash. It is asked where the database cannot say, and only about transactions that ran
 * in an instance with such a bean and the same {@code sluice.producer.id}.
 */
@FunctionalInterface
public interface TransactionCheck {

	/**
	 * Is called inside each transaction that has sends and is not read-only, just before
	 * it commits. Store the ID with the transaction's data, if {@link #outcome} needs it.
	 * An exception rolls the transaction back.
	 * @param transactionId 32 hexadecimal digits
	 */
	default void beforeCommit(String transactionId) {
	}

	/**
	 * Returns what became of a transaction. It is called outside any transaction, on a
	 * thread of Sluice's, and perhaps by several instances at once. An exception counts
	 * as {@link TransactionOutcome#UNKNOWN}.
	 */
	TransactionOutcome outcome(StagedTransaction transaction);

}
