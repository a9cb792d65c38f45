package dev.sluice.transaction;

import java.time.Instant;
import java.util.stream.Stream;

/**
 * What one transaction has staged for one stream, and has neither released nor dropped in
 * time. This interface may gain methods, and is not meant to be implemented by
 * applications.
 */
public interface StagedTransaction {

	/** Returns its ID, which is the same in each stream that it sent to. */
	String id();

	/** Returns the stream's logical name. */
	String stream();

	/** Returns the {@code sluice.producer.id} of the application that ran it. */
	String producer();

	/** Returns the server's time of its first staging. */
	Instant stagedAt();

	/** Returns how many sends, schedules and cancellations it has staged. */
	long size();

	/**
	 * Returns them, in order within each partition. They are fetched as they are
	 * consumed.
	 */
	Stream<StagedSend> sends();

}
