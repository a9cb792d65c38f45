package dev.sluice.internal.consumer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;

/** Writes the cause of a dead letter in bounded room. */
final class Causes {

	private static final int MAX_TEXT = 1000;

	private static final int MAX_CAUSES = 5;

	private static final int MAX_FRAMES = 15;

	private static final int MAX_TRACE = 16_000;

	private Causes() {
	}

	static String summary(String reason) {
		return cut(reason, MAX_TEXT);
	}

	/**
	 * Returns the top frames of the outer causes and of the root cause, which a plain cut
	 * would lose.
	 */
	static String stackTrace(@Nullable Throwable failure) {
		if (failure == null) {
			return "";
		}
		List<Throwable> chain = new ArrayList<>(FailurePolicy.causes(failure).distinct().toList());
		if (chain.size() > MAX_CAUSES) {
			chain.subList(MAX_CAUSES - 1, chain.size() - 1).clear();
		}
		return chain.stream().map(Causes::top).collect(Collectors.joining("\nCaused by: "));
	}

	private static String top(Throwable cause) {
		return cut(summary(cause.toString()) + Arrays.stream(cause.getStackTrace())
			.limit(MAX_FRAMES)
			.map((frame) -> "\n\tat " + frame)
			.collect(Collectors.joining()), MAX_TRACE / MAX_CAUSES);
	}

	private static String cut(String text, int length) {
		return (text.length() <= length) ? text : text.substring(0, length - 3) + "...";
	}

}
