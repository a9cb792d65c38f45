package dev.sluice;

import java.io.Serializable;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;

/**
 * Names an entry that was scheduled, so that it can be cancelled. To keep it, store
 * {@link #stream()} and {@link #id()}.
 */
public final class ScheduledSend implements Serializable {

	private static final long serialVersionUID = 1L;

	private final String stream;

	private final String id;

	private ScheduledSend(String stream, String id) {
		this.stream = stream;
		this.id = id;
	}

	/** Restores one from its two parts. */
	public static ScheduledSend of(String stream, String id) {
		Assert.hasText(stream, "The stream must have a name");
		Assert.hasText(id, "The ID of a scheduled send must not be empty");
		return new ScheduledSend(stream, id);
	}

	/** Returns the stream's logical name. */
	public String stream() {
		return this.stream;
	}

	/** Returns an opaque text of at most 64 characters. It is not an entry ID. */
	public String id() {
		return this.id;
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof ScheduledSend that && this.stream.equals(that.stream) && this.id.equals(that.id);
	}

	@Override
	public int hashCode() {
		return Objects.hash(this.stream, this.id);
	}

	@Override
	public String toString() {
		return this.id + " on " + this.stream;
	}

}
