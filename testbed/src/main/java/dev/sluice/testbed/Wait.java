package dev.sluice.testbed;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Polls for a condition, with a ceiling that a loaded machine does not reach.
 */
final class Wait {

	static final Duration CEILING = Duration.ofSeconds(60);

	private Wait() {
	}

	static void until(String expectation, BooleanSupplier condition) {
		if (!atMost(CEILING, condition)) {
			throw new IllegalStateException("Waited " + CEILING.toSeconds() + " s in vain until " + expectation);
		}
	}

	static boolean atMost(Duration limit, BooleanSupplier condition) {
		long start = System.nanoTime();
		while (!condition.getAsBoolean()) {
			if (System.nanoTime() - start > limit.toNanos()) {
				return false;
			}
			Unchecked.run(() -> Thread.sleep(20));
		}
		return true;
	}

}
