package dev.sluice;

import java.time.Duration;

import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;

/** What becomes of an entry after a failed attempt. */
public final class FailureOutcome {

	private static final FailureOutcome DEAD_LETTER = new FailureOutcome(null);

	private static final FailureOutcome DROP = new FailureOutcome(null);

	private final @Nullable Duration retryDelay;

	private FailureOutcome(@Nullable Duration retryDelay) {
		this.retryDelay = retryDelay;
	}

	/** Try again after this delay, even if the configured attempts are used up. */
	public static FailureOutcome retryAfter(Duration delay) {
		Assert.isTrue(!delay.isNegative(), () -> "A retry delay must not be negative, but is " + delay);
		return new FailureOutcome(delay);
	}

	/** Move the entry to the dead letters. */
	public static FailureOutcome deadLetter() {
		return DEAD_LETTER;
	}

	/** Log and acknowledge the entry, which is then lost to this group. */
	public static FailureOutcome drop() {
		return DROP;
	}

	/**
	 * Returns the delay before the next attempt, or {@code null} if there will be none.
	 */
	public @Nullable Duration retryDelay() {
		return this.retryDelay;
	}

	/** Returns whether this is {@link #deadLetter()}. */
	public boolean isDeadLetter() {
		return this == DEAD_LETTER;
	}

	@Override
	public String toString() {
		if (this.retryDelay != null) {
			return "retry after " + this.retryDelay;
		}
		return isDeadLetter() ? "dead-letter" : "drop";
	}

}
