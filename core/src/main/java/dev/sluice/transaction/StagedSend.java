package dev.sluice.transaction;

import java.util.Map;

import dev.sluice.SluiceException;

/**
 * One call of the template that waits for the outcome of its transaction. This interface
 * may gain methods, and is not meant to be implemented by applications.
 */
public interface StagedSend {

	/** Returns which call it was. */
	Kind kind();

	/** Returns the entry's fields in their stored order. A cancellation has none. */
	Map<String, byte[]> fields();

	/**
	 * Converts the entry as for a listener that takes this type.
	 * @throws SluiceException if it cannot be converted, or is a cancellation
	 */
	<T> T payload(Class<T> type);

	/** The calls that can be staged. */
	enum Kind {

		/** {@code send}, {@code sendAsync} or an entry of {@code sendAll}. */
		SEND,

		/** {@code schedule}. */
		SCHEDULE,

		/** {@code cancel}. */
		CANCEL

	}

}
