package dev.sluice.embedded.internal.data;

import org.jspecify.annotations.Nullable;

/**
 * The record of an entry that was delivered and not yet acknowledged.
 *
 * @param id the entry
 * @param owner who holds it, or null after XNACK
 * @param deliveryTime when its idle time began
 * @param deliveryCount how often it was delivered
 * @param turn its place among the records with the same delivery time
 */
public record PendingEntry(StreamId id, @Nullable GroupConsumer owner, long deliveryTime, long deliveryCount,
		long turn) {

	public long idle(long now) {
		return Math.max(0, now - this.deliveryTime);
	}

}
