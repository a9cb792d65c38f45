package dev.sluice.admin;

import java.time.Duration;
import java.util.Optional;

/** An entry that a group has received and not acknowledged. */
public interface PendingEntry {

	/** Returns which entry it is. A redriven one has the ID that the redrive gave it. */
	EntryAddress address();

	/** Returns whether it came back from the dead letters. */
	boolean redriven();

	/** Returns what the entry is pending for. */
	State state();

	/** Returns the consumer of an entry that is {@link State#HELD held}. */
	Optional<String> consumer();

	/**
	 * Returns the time since it was last delivered or its lease renewed. A released entry
	 * has none, and is listed whatever idle time was asked for.
	 */
	Optional<Duration> idle();

	/** Returns the server's count of its deliveries. */
	long deliveries();

	/** What an entry is pending for. */
	enum State {

		/** A consumer has it. */
		HELD,

		/** It waits for another attempt, or behind an entry of the same ordering key. */
		WAITING,

		/** It was given back, and goes to the next consumer that asks. */
		RELEASED

	}

}
