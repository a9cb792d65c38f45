package dev.sluice;

/**
 * Which order a listener keeps. Where neither is chosen, each instance starts the entries
 * of one key one after another, and a retry holds up nothing.
 */
public enum Ordering {

	/** None: even the entries of one key may run at once on one instance. */
	NONE,

	/**
	 * Entries with the same key are handled one after another, across instances, retries
	 * and crashes.
	 */
	KEY

}
