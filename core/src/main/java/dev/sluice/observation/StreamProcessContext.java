package dev.sluice.observation;

import dev.sluice.EntryId;
import io.micrometer.observation.transport.ReceiverContext;
import org.jspecify.annotations.Nullable;

/**
 * The context of one call of a handler. For a batch, the entry that it describes is the
 * first. Not for subclassing by applications: it may gain methods.
 */
public abstract class StreamProcessContext extends ReceiverContext<StreamProcessContext> {

	protected StreamProcessContext() {
		// A span has one parent, and a batch has many senders
		super((context, name) -> (context.getBatchSize() == 1) ? context.getHeader(name) : null);
	}

	@Override
	public final StreamProcessContext getCarrier() {
		return this;
	}

	/** Returns the listener's id. */
	public abstract String getListenerId();

	/** Returns the stream's logical name. */
	public abstract String getStream();

	/** Returns the group, or {@code null} for a broadcast listener. */
	public abstract @Nullable String getGroup();

	/** Returns the partition, or {@code null} for the plain key. */
	public abstract @Nullable Integer getPartition();

	/** Returns the entry's ID. A redriven entry keeps its first one. */
	public abstract EntryId getEntryId();

	/** Returns which attempt this is, from 1. */
	public abstract int getAttempt();

	/** Returns how many entries the handler is given. */
	public abstract int getBatchSize();

	/** Returns a header of the entry, if it has one of that name. */
	public abstract @Nullable String getHeader(String name);

}
