package dev.sluice.internal.consumer;

import java.time.Duration;
import java.util.List;

import org.jspecify.annotations.Nullable;

/** What is to become of a held entry. */
sealed interface Outcome {

	/** An outcome that needs no details. */
	enum Plain implements Outcome {

		ACK,

		/** Acknowledge what no method wanted. */
		SKIP,

		/** The application hands it back, and the attempt is not counted. */
		RELEASE,

		/** This instance will not get to it, and hands it back untried. */
		GIVE_BACK,

		/** It is no longer this consumer's, or no longer exists. */
		FORGET

	}

	record Retry(Duration delay, @Nullable Throwable cause) implements Outcome {
	}

	record DeadLetter(String reason, @Nullable Throwable cause) implements Outcome {
	}

	/** A dead letter that holds no key, or without dead letters a line in the log. */
	record Unwanted(String reason) implements Outcome {
	}

	record Drop(String reason, @Nullable Throwable cause) implements Outcome {
	}

	record Forward(String streamKey, List<byte[][]> outputs) implements Outcome {
	}

}
