package dev.sluice.testbed;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A process that writes to a log file and cannot outlive this JVM.
 */
final class ChildProcess {

	private static final int PORT_ATTEMPTS = 5;

	private final Process process;

	private final Path log;

	ChildProcess(List<String> command, Path directory) {
		this.log = directory.resolve("output.log");
		this.process = Unchecked.get(() -> new ProcessBuilder(command).directory(directory.toFile())
			.redirectErrorStream(true)
			.redirectOutput(this.log.toFile())
			.start());
		// A shutdown hook misses a JVM that is killed; the end of this pipe does not
		Process watchdog = Unchecked
			.get(() -> new ProcessBuilder("sh", "-c", "read _; kill -KILL $0", Long.toString(pid())).start());
		var unused = this.process.onExit().thenRun(() -> {
			watchdog.toHandle().destroyForcibly();
		});
	}

	/**
	 * Runs a command to its end, and returns its output.
	 */
	static String run(List<String> command) {
		return Unchecked.get(() -> {
			Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
			process.getOutputStream().close();
			String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
			if (process.waitFor() != 0) {
				throw new IOException(command + " ended with status " + process.exitValue() + ": " + output);
			}
			return output;
		});
	}

	/**
	 * Starts a server on a free port, and again if another process took that port first.
	 */
	static ChildProcess onFreePort(IntFunction<ChildProcess> start, String readyText) {
		for (int attempt = 1;; attempt++) {
			ChildProcess child = start.apply(Loopback.freePort());
			try {
				child.awaitReady(readyText);
				return child;
			}
			catch (IllegalStateException ex) {
				child.kill();
				if (attempt == PORT_ATTEMPTS || !child.log().contains("Address already in use")) {
					throw ex;
				}
			}
		}
	}

	/**
	 * Waits for a text in the log. Unlike a probe of the port, this cannot be satisfied
	 * by another process.
	 */
	void awaitReady(String text) {
		Wait.until("'" + text + "' is in " + this.log, () -> !isAlive() || log().contains(text));
		if (!isAlive()) {
			throw new IllegalStateException("The server did not start:\n" + log());
		}
	}

	String log() {
		return new String(Unchecked.get(() -> Files.readAllBytes(this.log)), StandardCharsets.UTF_8);
	}

	long pid() {
		return this.process.pid();
	}

	boolean isAlive() {
		return this.process.isAlive();
	}

	void signal(String name) {
		if (!isAlive()) {
			throw new IllegalStateException("Cannot send SIG" + name + ": process " + pid() + " has ended");
		}
		run(List.of("sh", "-c", "kill -s $0 $1", name, Long.toString(pid())));
	}

	void stop(String signal) {
		if (isAlive()) {
			signal("CONT");
			signal(signal);
			Wait.until("process " + pid() + " has ended", () -> !isAlive());
		}
	}

	void kill() {
		this.process.destroyForcibly().onExit().join();
	}

}
