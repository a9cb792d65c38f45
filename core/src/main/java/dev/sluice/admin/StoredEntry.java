package dev.sluice.admin;

import java.util.Map;
import java.util.Optional;

import dev.sluice.SluiceException;

/** An entry as the server holds it. */
public interface StoredEntry {

	/** Returns which entry it is. */
	EntryAddress address();

	/**
	 * Returns the fields in their stored order. Of a name that is repeated, the last
	 * value is given.
	 */
	Map<String, byte[]> fields();

	/** Returns the value of a field, read as UTF-8. */
	Optional<String> text(String field);

	/**
	 * Converts the entry as for a listener that takes this type.
	 * @throws SluiceException if it is of another type, or cannot be converted
	 */
	<T> T payload(Class<T> type);

}
