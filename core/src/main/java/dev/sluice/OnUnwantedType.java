package dev.sluice;

/** What becomes of an entry whose type none of a listener's methods wants. */
public enum OnUnwantedType {

	/** It is acknowledged, and counted as skipped. */
	SKIP,

	/**
	 * It is moved to the group's dead letters, and never holds its key. A listener that
	 * has no dead letters logs it, and counts it as dropped.
	 */
	DEAD_LETTER

}
