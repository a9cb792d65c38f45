package dev.sluice.embedded.internal.stream;

import dev.sluice.embedded.internal.data.ConsumerGroup;
import dev.sluice.embedded.internal.data.StreamId;
import dev.sluice.embedded.internal.data.StreamValue;
import dev.sluice.embedded.internal.engine.Dialect;
import org.jspecify.annotations.Nullable;

/**
 * Works out how far groups are behind in a stream, from its counters alone. Where deleted
 * entries make that impossible, the answer is {@link ConsumerGroup#UNKNOWN}. Redis allows
 * for trimming in cases where Valkey does not.
 */
final class Lag {

	private final StreamValue stream;

	private final boolean allowsForTrimming;

	private final StreamId firstId;

	Lag(StreamValue stream, Dialect dialect) {
		this.stream = stream;
		this.allowsForTrimming = !dialect.isValkey();
		this.firstId = stream.firstId();
	}

	/** The group's lag, or null. */
	@Nullable Long of(ConsumerGroup group) {
		StreamId position = group.lastDeliveredId();
		boolean beforeEverything = position.isBefore(this.firstId) && this.stream.maxDeletedId().isBefore(this.firstId);
		if (this.stream.entriesAdded() == 0
				|| (this.allowsForTrimming && (this.stream.length() == 0 || beforeEverything))) {
			return this.stream.length();
		}
		long read = (group.entriesRead() != ConsumerGroup.UNKNOWN && !hasDeletionsFrom(position)) ? group.entriesRead()
				: entriesUpTo(position);
		return (read != ConsumerGroup.UNKNOWN) ? this.stream.entriesAdded() - read : null;
	}

	/** What the group's counter becomes when it is given the next entry. */
	long entriesReadAfter(ConsumerGroup group, StreamId delivered) {
		StreamId position = group.lastDeliveredId();
		if (group.entriesRead() != ConsumerGroup.UNKNOWN && !position.isBefore(this.firstId)
				&& !hasDeletionsFrom(position)) {
			return group.entriesRead() + 1;
		}
		return entriesUpTo(delivered);
	}

	private boolean hasDeletionsFrom(StreamId id) {
		StreamId deleted = this.stream.maxDeletedId();
		return this.stream.length() > 0 && !deleted.equals(StreamId.MIN) && !id.isAfter(deleted);
	}

	private long entriesUpTo(StreamId id) {
		long added = this.stream.entriesAdded();
		StreamId last = this.stream.lastId();
		StreamId deleted = this.stream.maxDeletedId();
		if (added == 0 || id.equals(last) || (this.stream.length() == 0 && id.isBefore(last))) {
			return added;
		}
		if (!id.equals(StreamId.MIN) && id.isBefore(deleted)) {
			return ConsumerGroup.UNKNOWN;
		}
		if (id.isAfter(last) || id.isAfter(this.firstId) || !deleted.isBefore(this.firstId)) {
			return ConsumerGroup.UNKNOWN;
		}
		return added - this.stream.length() + (id.equals(this.firstId) ? 1 : 0);
	}

}
