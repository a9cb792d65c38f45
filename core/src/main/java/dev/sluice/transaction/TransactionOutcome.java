package dev.sluice.transaction;

/** What became of a transaction. */
public enum TransactionOutcome {

	/** It committed, so its sends are released. */
	COMMITTED,

	/** It has not committed and never will, so its sends are dropped. */
	ROLLED_BACK,

	/** It has not ended. The question is asked again. */
	IN_PROGRESS,

	/**
	 * There is no telling. Its sends are kept and shown, and the question is asked again.
	 */
	UNKNOWN

}
