package dev.sluice.release;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The application in a JVM of its own, which ends with this one. Owned by the test's
 * thread.
 */
final class Instance {

	private final Version version;

	private final Path log;

	private final Process process;

	private final PrintWriter calls;

	private final BufferedReader answers;

	private final CompletableFuture<String> greeting;

	Instance(Version version, Path log, List<String> properties) throws IOException {
		List<String> command = new ArrayList<>(
				List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1",
						"-XX:+UseSerialGC", "-Xmx256m", "-cp", version.classPath(),
						"com.example.depot.DepotApplication", "--depot.instance=" + version));
		properties.forEach((property) -> command.add("--" + property));
		this.version = version;
		this.log = log;
		this.process = new ProcessBuilder(command).redirectError(log.toFile()).start();
		this.calls = new PrintWriter(this.process.outputWriter(StandardCharsets.UTF_8), true);
		this.answers = this.process.inputReader(StandardCharsets.UTF_8);
		this.greeting = ask("instance()");
	}

	/** The name by which the journal knows it. */
	String name() {
		return this.version.toString();
	}

	boolean hasStarted() {
		return this.greeting.isDone() && this.greeting.join().equals(name());
	}

	/** Calls a method of the application's {@code Commands}, and returns its result. */
	String call(String method, Object... arguments) {
		this.greeting.join();
		return ask(Stream.of(arguments)
			.map((argument) -> "'" + argument + "'")
			.collect(Collectors.joining(", ", method + "(", ")"))).join();
	}

	private CompletableFuture<String> ask(String call) {
		this.calls.println(call);
		return CompletableFuture
			.supplyAsync(() -> this.answers.lines()
				.findFirst()
				.orElseThrow(() -> new AssertionError(name() + " has ended at " + call + ": see " + this.log)))
			.orTimeout(Deployment.PATIENCE.toSeconds(), TimeUnit.SECONDS);
	}

	boolean isAlive() {
		return this.process.isAlive();
	}

	/** Sends SIGTERM, as a deployment does, and does not wait. */
	void stop() {
		// Process.destroy would also close the input, on which the application halts
		this.process.toHandle().destroy();
	}

	/** Sends SIGKILL. */
	void kill() {
		this.process.toHandle().destroyForcibly();
		this.process.onExit().join();
	}

}
