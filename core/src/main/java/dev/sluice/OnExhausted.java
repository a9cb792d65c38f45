package dev.sluice;

/** What becomes of an entry that will not be tried again. */
public enum OnExhausted {

	/** It is moved to the group's dead letters. */
	DEAD_LETTER,

	/**
	 * It is dead-lettered, and later entries of its key wait until that dead letter is
	 * redriven or deleted.
	 */
	HOLD_KEY,

	/** It is logged and acknowledged, and so lost to this group. */
	DROP

}
