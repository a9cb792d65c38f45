package dev.sluice.internal.producer;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

import dev.sluice.internal.redis.RedisFailure;

/** Which failures pass by themselves, and how long to wait for that. */
public final class Retries {

	/** Refusals by a server that is starting, busy, failing over or moving a slot. */
	private static final Pattern PASSING = Pattern
		.compile("(^|[ -])(LOADING|READONLY|BUSY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|NOREPLICAS|NOSCRIPT|MOVED|ASK) "
				+ "|^UNBLOCKED |^ERR WAIT(AOF)? cannot be used with replica");

	private static final long FIRST_PAUSE_MILLIS = 10;

	private static final long MAX_PAUSE_MILLIS = 500;

	private Retries() {
	}

	/**
	 * Returns whether to try again.
	 * @param repeatable whether it does no harm if the failed attempt did run
	 */
	public static boolean worthwhile(Throwable failure, boolean repeatable) {
		return RedisFailure.unwrap(failure) instanceof RedisFailure redis && switch (redis.kind()) {
			case NOT_SENT -> true;
			case UNANSWERED -> repeatable;
			case REFUSED -> PASSING.matcher(String.valueOf(redis.getMessage())).find();
		};
	}

	/** Returns the pause after this many failures in a row, with jitter. */
	public static Duration pause(int failures) {
		long millis = Math.min(MAX_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures - 1, 10));
		return Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis / 2, millis + 1));
	}

}
