package dev.sluice.internal.spi;

import dev.sluice.StreamHeaders;

/**
 * The names of the fields that Sluice writes into entries. They are part of the stored
 * format.
 */
public final class Fields {

	/** Every field of Sluice's own starts with this. */
	public static final String PREFIX = "sluice-";

	/** In a flat entry, every header starts with this. */
	public static final String FLAT_HEADER_PREFIX = "sluice-h-";

	/** In a flat entry, the type name. */
	public static final String FLAT_TYPE = "sluice-type";

	public static final String KEY = StreamHeaders.KEY;

	/** Written only where the body is not JSON. */
	public static final String CONTENT_TYPE = "sluice-content-type";

	/** An identity that outlasts resends, written by the outbox and by forwarding. */
	public static final String MESSAGE_ID = "sluice-message-id";

	/**
	 * Opens the trailer of a dead letter or a redriven entry: all before its last
	 * occurrence is the original.
	 */
	public static final String ORIGIN_ID = "sluice-origin-id";

	/** The key (of the partition, if any) that a dead letter came from. */
	public static final String ORIGIN_STREAM = "sluice-origin-stream";

	public static final String ORIGIN_GROUP = "sluice-origin-group";

	public static final String ORIGIN_ATTEMPTS = "sluice-origin-attempts";

	/** When the entry was dead-lettered, in milliseconds of the server's clock. */
	public static final String FAILED_AT = "sluice-failed-at";

	public static final String CAUSE = "sluice-cause";

	public static final String STACK_TRACE = "sluice-stack-trace";

	/**
	 * The place in its key's queue that a dead letter or a redriven entry still occupies.
	 */
	public static final String HOLDS = "sluice-holds";

	private Fields() {
	}

}
