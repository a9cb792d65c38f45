package dev.sluice.admin;

import java.time.Instant;
import java.util.Optional;

import dev.sluice.EntryId;
import org.jspecify.annotations.Nullable;

/**
 * Which entries to read, and in which direction. Both bounds are inclusive, and
 * {@code from} is the older one in either direction. Partitions are merged in the order
 * of {@link EntryAddress}. Instances are immutable.
 */
public final class EntryRange {

	private static final EntryRange ALL = new EntryRange(EntryId.MIN, EntryId.MAX, false, null);

	private final EntryId from;

	private final EntryId to;

	private final boolean backwards;

	private final @Nullable EntryAddress cursor;

	private EntryRange(EntryId from, EntryId to, boolean backwards, @Nullable EntryAddress cursor) {
		this.from = from;
		this.to = to;
		this.backwards = backwards;
		this.cursor = cursor;
	}

	/** Returns the range of all entries, oldest first. */
	public static EntryRange all() {
		return ALL;
	}

	/** Leaves out entries with a smaller ID. */
	public EntryRange from(EntryId id) {
		return new EntryRange(id, this.to, this.backwards, this.cursor);
	}

	/** Leaves out entries appended before this millisecond, by the server's clock. */
	public EntryRange from(Instant instant) {
		return from(bound(instant, 0));
	}

	/** Leaves out entries with a greater ID. */
	public EntryRange to(EntryId id) {
		return new EntryRange(this.from, id, this.backwards, this.cursor);
	}

	/** Leaves out entries appended after this millisecond, by the server's clock. */
	public EntryRange to(Instant instant) {
		return to(bound(instant, -1));
	}

	/** Reads the newest entry first. */
	public EntryRange backwards() {
		return new EntryRange(this.from, this.to, true, this.cursor);
	}

	/**
	 * Goes on past this entry in the range's direction, to fetch the page after the one
	 * that it ended. The entry need not exist any more.
	 */
	public EntryRange resumeAfter(EntryAddress last) {
		return new EntryRange(this.from, this.to, this.backwards, last);
	}

	/** Returns the smallest ID in the range. */
	public EntryId lowest() {
		return this.from;
	}

	/** Returns the greatest ID in the range. */
	public EntryId highest() {
		return this.to;
	}

	/** Returns whether the newest entry comes first. */
	public boolean isBackwards() {
		return this.backwards;
	}

	/** Returns the entry past which reading goes on. */
	public Optional<EntryAddress> cursor() {
		return Optional.ofNullable(this.cursor);
	}

	private static EntryId bound(Instant instant, long sequence) {
		if (instant.isBefore(Instant.EPOCH)) {
			return EntryId.MIN;
		}
		return instant.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE)) ? EntryId.MAX
				: EntryId.of(instant.toEpochMilli(), sequence);
	}

	@Override
	public String toString() {
		return this.from + " to " + this.to + (this.backwards ? ", backwards" : "")
				+ ((this.cursor != null) ? ", after " + this.cursor : "");
	}

}
