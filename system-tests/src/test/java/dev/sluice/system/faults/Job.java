package dev.sluice.system.faults;

/**
 * The payload. Jobs are sent in the order of their numbers, and take the keys in turn.
 */
record Job(long number) {

	static final String STREAM = "jobs";

	static final String GROUP = "workers";

	static final int KEYS = 1000;

	String key() {
		return "key-" + (this.number % KEYS);
	}

}
