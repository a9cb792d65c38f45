package dev.sluice;

/** Which order a listener keeps. */
public enum Ordering {

	/** None: any instance takes any entry, and a retry holds up nothing. */
	NONE,

	/**
	 * Entries with the same key are handled one after another, across instances, retries
	 * and crashes.
	 */
	KEY

}
