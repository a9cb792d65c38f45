package dev.sluice.observation;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

import dev.sluice.EntryId;
import io.micrometer.observation.transport.SenderContext;
import org.jspecify.annotations.Nullable;

/**
 * The context of one send. Its carrier holds the headers that are added to the entry. Not
 * for subclassing by applications: it may gain methods.
 */
public abstract class StreamSendContext extends SenderContext<Map<String, String>> {

	// The setter only stores its argument
	@SuppressWarnings("this-escape")
	protected StreamSendContext() {
		super((headers, name, value) -> Objects.requireNonNull(headers).put(name, value));
		setCarrier(new LinkedHashMap<>());
	}

	/** Returns the stream's logical name. */
	public abstract String getStream();

	/** Returns the entry's type name. */
	public abstract String getType();

	/**
	 * Returns the entry's ID once it is known. It never is for a {@code @SendTo} result
	 * that is appended together with the acknowledgment of its input.
	 */
	public abstract @Nullable EntryId getEntryId();

}
