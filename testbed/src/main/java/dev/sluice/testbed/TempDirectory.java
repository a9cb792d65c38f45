package dev.sluice.testbed;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A directory that is deleted when it is closed, or else when the JVM exits.
 */
final class TempDirectory implements AutoCloseable {

	private final Path path = Unchecked.get(() -> Files.createTempDirectory("sluice-testbed-"));

	TempDirectory() {
		Runtime.getRuntime().addShutdownHook(new Thread(this::close));
	}

	Path path() {
		return this.path;
	}

	void clear() {
		deleteContents(this.path.toFile());
	}

	@Override
	public void close() {
		clear();
		this.path.toFile().delete();
	}

	private static void deleteContents(File directory) {
		File[] files = directory.listFiles();
		if (files != null) {
			for (File file : files) {
				deleteContents(file);
				file.delete();
			}
		}
	}

}
