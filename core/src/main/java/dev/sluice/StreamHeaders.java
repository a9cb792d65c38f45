package dev.sluice;

/**
 * Names of the headers that Sluice gives each received {@code Message}, for use with
 * {@code @Header}.
 */
public final class StreamHeaders {

	/** The stream's logical name, a {@code String}. */
	public static final String STREAM = "sluice-stream";

	/** The partition, an {@code Integer}. Absent for an entry of the plain key. */
	public static final String PARTITION = "sluice-partition";

	/** The {@link EntryId}. A redriven entry keeps its first one. */
	public static final String ENTRY_ID = "sluice-entry-id";

	/** The consumer group, a {@code String}. Absent in a broadcast listener. */
	public static final String GROUP = "sluice-group";

	/** The key that the entry was sent with, a {@code String}, if any. */
	public static final String KEY = "sluice-key";

	/** Which attempt this is, an {@code Integer} from 1. */
	public static final String ATTEMPT = "sluice-attempt";

	/**
	 * With {@code ordering: key}, a {@code Long} that rises each time the partition
	 * changes its owner.
	 */
	public static final String FENCING_TOKEN = "sluice-fencing-token";

	/** The entry's type name, a {@code String}, whichever field holds it, if any. */
	public static final String TYPE = "sluice-type";

	/**
	 * The payload's {@link Revision} after any upcasters, an {@code Integer}. Absent for
	 * revision 1. On a message that is sent, it gives the revision of a payload that has
	 * no class of its own: text, bytes, a {@code Map} or a JSON tree.
	 */
	public static final String REVISION = "sluice-event-revision";

	/**
	 * An identity that outlasts resends, a {@code String}, on entries from an outbox or
	 * from {@code @SendTo}.
	 */
	public static final String MESSAGE_ID = "sluice-message-id";

	/**
	 * This entry's own {@link Acknowledgment}. Absent where nothing is acknowledged, and
	 * with {@code @SendTo} or {@code @Inbox}.
	 */
	public static final String ACKNOWLEDGMENT = "sluice-acknowledgment";

	/** Of a dead letter: the {@link EntryId} that it had in its stream. */
	public static final String ORIGIN_ID = "sluice-origin-id";

	/** Of a dead letter: the key of the stream or partition, a {@code String}. */
	public static final String ORIGIN_STREAM = "sluice-origin-stream";

	/** Of a dead letter: the group that gave up on it, a {@code String}. */
	public static final String ORIGIN_GROUP = "sluice-origin-group";

	/** Of a dead letter: how often that group tried it, an {@code Integer}. */
	public static final String ORIGIN_ATTEMPTS = "sluice-origin-attempts";

	/** Of a dead letter: when it became one by the server's clock, an {@code Instant}. */
	public static final String FAILED_AT = "sluice-failed-at";

	/** Of a dead letter: why it became one, a {@code String}. */
	public static final String CAUSE = "sluice-cause";

	/** Of a dead letter: the start of its last stack trace, a {@code String}, if any. */
	public static final String STACK_TRACE = "sluice-stack-trace";

	/**
	 * Of an event in a feed: its version, a {@code Long}. {@link #KEY} is its aggregate's
	 * stream.
	 */
	public static final String EVENT_VERSION = "sluice-event-version";

	/** Of an event in a feed: when it was appended, an {@code Instant}. */
	public static final String EVENT_TIME = "sluice-event-time";

	/**
	 * The header {@code id} of another producer, a {@code String}. Under that name Spring
	 * has its own.
	 */
	public static final String FOREIGN_ID = "sluice-h-id";

	/**
	 * The header {@code timestamp} of another producer, a {@code String}. Under that name
	 * Spring has its own.
	 */
	public static final String FOREIGN_TIMESTAMP = "sluice-h-timestamp";

	private StreamHeaders() {
	}

}
