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

	private StreamHeaders() {
	}

}
