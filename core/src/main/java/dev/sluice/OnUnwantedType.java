package dev.sluice;

/** What becomes of an entry whose type none of a listener's methods wants. */
public enum OnUnwantedType {

	/** It is acknowledged, and counted as skipped. */
	SKIP,

	/** It is moved to the group's dead letters. */
	DEAD_LETTER

}
