package dev.sluice.admin;

import java.time.Duration;

/** A consumer of a group at one moment. */
public interface ConsumerInfo {

	/** Returns the consumer's name. */
	String name();

	/** Returns the number of entries that it holds. */
	long pending();

	/**
	 * Returns the time since the server last heard from it. A running listener is heard
	 * about once a second, also on a quiet stream.
	 */
	Duration idle();

}
