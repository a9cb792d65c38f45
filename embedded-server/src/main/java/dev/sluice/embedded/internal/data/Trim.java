package dev.sluice.embedded.internal.data;

import org.jspecify.annotations.Nullable;

/**
 * How to trim a stream.
 *
 * @param maxLength the length to keep, used when there is no {@code minId}
 * @param minId the oldest ID to keep
 * @param approximate whether it was asked for with {@code ~}
 * @param limit the most entries to remove, or 0 for any number
 * @param policy what to do about entries that groups refer to
 */
public record Trim(long maxLength, @Nullable StreamId minId, boolean approximate, long limit, ReferencePolicy policy) {

	/** A policy that has to look at each entry anyway trims inside nodes too. */
	boolean takesOnlyWholeNodes() {
		return this.approximate && this.policy == ReferencePolicy.KEEPREF;
	}

	/** Whether entries up to the ID may go, given the length that would remain. */
	boolean allows(StreamId id, long remainingLength) {
		return (this.minId != null) ? id.isBefore(this.minId) : remainingLength >= this.maxLength;
	}

}
