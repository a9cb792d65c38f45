package dev.sluice;

import java.io.Serializable;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

import org.jspecify.annotations.Nullable;

/**
 * The ID of a stream entry, written {@code millis-sequence}. Both parts are unsigned, as
 * on the server. IDs are unique and ordered within one stream key; two partitions can
 * hold the same ID.
 * <p>
 * A send inside a transaction returns an ID that is {@link #isPending() pending}. Until
 * it has its value it can be printed, and whatever needs the value, {@code equals} and
 * {@code hashCode} included, throws an {@link IllegalStateException}.
 */
public final class EntryId implements Comparable<EntryId>, Serializable {

	/** {@code 0-0}, which comes before every entry. */
	public static final EntryId MIN = new EntryId(0, 0);

	/** The greatest possible ID. */
	public static final EntryId MAX = new EntryId(-1, -1);

	private static final long serialVersionUID = 1L;

	private final long millis;

	private final long sequence;

	private final transient @Nullable CompletableFuture<EntryId> later;

	private EntryId(long millis, long sequence) {
		this.millis = millis;
		this.sequence = sequence;
		this.later = null;
	}

	private EntryId(CompletableFuture<EntryId> later) {
		this.millis = 0;
		this.sequence = 0;
		this.later = later;
	}

	/** Returns an ID that is pending until a future completes normally with its value. */
	public static EntryId pending(CompletableFuture<EntryId> value) {
		return new EntryId(value);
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
	 * Returns whether it has no value: its transaction has not ended, or its entry was
	 * not confirmed.
	 */
	public boolean isPending() {
		return this.later != null
				&& (!this.later.isDone() || this.later.isCompletedExceptionally() || this.later.join().isPending());
	}

	/**
	 * Returns the first part: the server's time of the append, unless the producer chose
	 * the ID.
	 */
	public long millis() {
		return (this.later == null) ? this.millis : valueOf(this.later).millis();
	}

	/** Returns the second part, which orders the entries of one millisecond. */
	public long sequence() {
		return (this.later == null) ? this.sequence : valueOf(this.later).sequence();
	}

	/** Returns the first part as an instant. */
	public Instant instant() {
		return Instant.ofEpochMilli(millis());
	}

	@Override
	public int compareTo(EntryId other) {
		int order = Long.compareUnsigned(millis(), other.millis());
		return (order != 0) ? order : Long.compareUnsigned(sequence(), other.sequence());
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return this == other
				|| (other instanceof EntryId that && millis() == that.millis() && sequence() == that.sequence());
	}

	@Override
	public int hashCode() {
		return Long.hashCode(millis() * 100_003 + sequence());
	}

	/** Returns {@code millis-sequence}, or the word {@code pending}. */
	@Override
	public String toString() {
		return isPending() ? "pending" : Long.toUnsignedString(millis()) + "-" + Long.toUnsignedString(sequence());
	}

	private Object writeReplace() {
		return (this.later == null) ? this : of(millis(), sequence());
	}

	private static EntryId valueOf(CompletableFuture<EntryId> later) {
		if (!later.isDone()) {
			throw new IllegalStateException("The entry gets its ID when its transaction has committed. Read the ID "
					+ "after the commit, attach a callback to sendAsync, or send at once with "
					+ "SendOptions.withAfterCommit(false)");
		}
		try {
			return later.join();
		}
		catch (CompletionException ex) {
			throw new IllegalStateException("No ID is known. " + ex.getMessage(), ex.getCause());
		}
	}

}
