package dev.sluice.system.faults;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * What one process did, a line for each event. Each line goes to the kernel in one write,
 * so it survives {@code kill -9}. Times are {@link System#nanoTime()}, which on Linux and
 * macOS is one clock for all processes. Any thread may write.
 */
final class Journal {

	private final OutputStream out;

	Journal(Path file) throws IOException {
		this.out = new FileOutputStream(file.toFile(), true);
	}

	void write(String event, long subject, Object detail) {
		String line = System.nanoTime() + " " + event + " " + subject + " " + detail + "\n";
		try {
			this.out.write(line.getBytes(StandardCharsets.UTF_8));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Reads the lines that are whole: a kill can tear the last one. */
	static Stream<Line> read(Path file) {
		try {
			String text = Files.exists(file) ? Files.readString(file) : "";
			return text.substring(0, text.lastIndexOf('\n') + 1)
				.lines()
				.map((line) -> line.split(" ", 4))
				.map((parts) -> new Line(Long.parseLong(parts[0]), parts[1], Long.parseLong(parts[2]), parts[3]));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	record Line(long time, String event, long subject, String detail) {

	}

}
