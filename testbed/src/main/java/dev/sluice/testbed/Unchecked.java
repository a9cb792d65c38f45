package dev.sluice.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Keeps checked exceptions out of the API, so that it can be used in lambdas and fields.
 */
final class Unchecked {

	private Unchecked() {
	}

	static <T> T get(Source<T> source) {
		try {
			return source.get();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new IllegalStateException("Interrupted", ex);
		}
	}

	static void run(Action action) {
		get(() -> {
			action.run();
			return true;
		});
	}

	interface Source<T> {

		T get() throws IOException, InterruptedException;

	}

	interface Action {

		void run() throws IOException, InterruptedException;

	}

}
