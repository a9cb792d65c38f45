package dev.sluice;

import org.jspecify.annotations.Nullable;

/**
 * One failed attempt, as a {@link ListenerErrorHandler} sees it. Not for implementing: it
 * may gain methods.
 */
public interface ListenerFailure {

	/** Returns the id of the listener that failed. */
	String listenerId();

	/** Returns the stream's logical name. */
	String stream();

	/** Returns the entry's ID. */
	EntryId entryId();

	/** Returns which attempt failed, from 1. */
	int attempt();

	/** Returns a field of the entry, such as {@code type} or a header, as text. */
	@Nullable String field(String name);

	/** Returns what the handler, the conversion or the validation threw. */
	Throwable exception();

	/** Returns what the listener's configuration would do. */
	FailureOutcome proposed();

}
