package dev.sluice;

import java.io.Serializable;
import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * The ID of a stream entry, written {@code millis-sequence}. Both parts are unsigned, as
 * on the server. IDs are unique and ordered within one stream key; two partitions can
 * hold the same ID.
 */
public final class EntryId implements Comparable<EntryId>, Serializable {

	/** {@code 0-0}, which comes before every entry. */
	public static final EntryId MIN = new EntryId(0, 0);

	/** The greatest possible ID. */
	public static final EntryId MAX = new EntryId(-1, -1);

	private static final long serialVersionUID = 1L;

	private final long millis;

	private final long sequence;

	private EntryId(long millis, long sequence) {
		this.millis = millis;
		this.sequence = sequence;
	}

	/** Returns the ID with these two unsigned parts. */
	public static EntryId of(long millis, long sequence) {
		return new EntryId(millis, sequence);
	}

	/**
	 * Parses {@code 1700000000000-3}, or {@code 1700000000000} for sequence 0.
	 * @throws IllegalArgumentException if the text is no entry ID
	 */
	public static EntryId of(String text) {
		int dash = text.indexOf('-');
		try {
			if (dash < 0) {
				return new EntryId(Long.parseUnsignedLong(text), 0);
			}
			return new EntryId(Long.parseUnsignedLong(text, 0, dash, 10),
					Long.parseUnsignedLong(text, dash + 1, text.length(), 10));
		}
		catch (NumberFormatException ex) {
			throw new IllegalArgumentException("'" + text + "' is not an entry ID such as 1700000000000-0", ex);
		}
	}

	/**
	 * Returns the first part: the server's time of the append, unless the producer chose
	 * the ID.
	 */
	public long millis() {
		return this.millis;
	}

	/** Returns the second part, which orders the entries of one millisecond. */
	public long sequence() {
		return this.sequence;
	}

	/** Returns the first part as an instant. */
	public Instant instant() {
		return Instant.ofEpochMilli(this.millis);
	}

	@Override
	public int compareTo(EntryId other) {
		int order = Long.compareUnsigned(this.millis, other.millis);
		return (order != 0) ? order : Long.compareUnsigned(this.sequence, other.sequence);
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof EntryId that && this.millis == that.millis && this.sequence == that.sequence;
	}

	@Override
	public int hashCode() {
		return Long.hashCode(this.millis * 100_003 + this.sequence);
	}

	@Override
	public String toString() {
		return Long.toUnsignedString(this.millis) + "-" + Long.toUnsignedString(this.sequence);
	}

}
