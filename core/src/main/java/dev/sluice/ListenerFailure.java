package dev.sluice;

import java.util.Map;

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

	/**
	 * Returns the payload as the method got it, or would have. It is {@code null} if the
	 * entry could not be converted, or the method takes no payload.
	 */
	@Nullable Object payload();

	/** Returns the headers as a {@code Message} has them, also if there is no payload. */
	Map<String, Object> headers();

	/** Returns what the handler, the conversion or the validation threw. */
	Throwable exception();

	/** Returns what the listener's configuration would do. */
	FailureOutcome proposed();

}
