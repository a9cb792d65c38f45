package dev.sluice.admin;

import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.sluice.EntryId;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;

/**
 * Names one entry of a logical stream, which an {@link EntryId} alone cannot: two
 * partitions may hold the same ID. It is written {@code 1700000000000-0} for an entry of
 * the plain key and {@code 1700000000000-0@3} for one of partition 3, and ordered by ID,
 * then partition.
 */
public final class EntryAddress implements Comparable<EntryAddress> {

	private static final Pattern TEXT = Pattern.compile("(\\d+(?:-\\d+)?)(?:@(\\d{1,9}))?");

	private final EntryId id;

	private final int partition;

	private EntryAddress(EntryId id, int partition) {
		this.id = id;
		this.partition = partition;
	}

	/** Names an entry of the plain key, which is all of an unpartitioned stream. */
	public static EntryAddress of(EntryId id) {
		return new EntryAddress(id, -1);
	}

	/** Names an entry of a partition. */
	public static EntryAddress of(EntryId id, int partition) {
		Assert.isTrue(partition >= 0, () -> "Partitions are numbered from 0, so there is no partition " + partition);
		return new EntryAddress(id, partition);
	}

	/**
	 * Parses what {@link #toString()} returns.
	 * @throws IllegalArgumentException if the text names no entry
	 */
	public static EntryAddress of(String text) {
		Matcher parts = TEXT.matcher(text.strip());
		Assert.isTrue(parts.matches(),
				() -> "'" + text + "' names no entry: use 1700000000000-0, or 1700000000000-0@3 for partition 3");
		return new EntryAddress(EntryId.of(parts.group(1)),
				(parts.group(2) != null) ? Integer.parseInt(parts.group(2)) : -1);
	}

	/** Returns the entry's ID within its key. */
	public EntryId id() {
		return this.id;
	}

	/** Returns the partition, or nothing for the plain key. */
	public OptionalInt partition() {
		return (this.partition < 0) ? OptionalInt.empty() : OptionalInt.of(this.partition);
	}

	@Override
	public int compareTo(EntryAddress other) {
		int order = this.id.compareTo(other.id);
		return (order != 0) ? order : Integer.compare(this.partition, other.partition);
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof EntryAddress that && this.id.equals(that.id) && this.partition == that.partition;
	}

	@Override
	public int hashCode() {
		return 31 * this.id.hashCode() + this.partition;
	}

	@Override
	public String toString() {
		return (this.partition < 0) ? this.id.toString() : this.id + "@" + this.partition;
	}

}
