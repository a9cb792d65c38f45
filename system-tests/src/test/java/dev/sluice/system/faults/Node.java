package dev.sluice.system.faults;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

import dev.sluice.testbed.FaultProxy;

import org.springframework.util.Assert;

import static org.awaitility.Awaitility.await;

/**
 * An application in a JVM of its own, which reaches the server through a proxy of its
 * own. Each start is a new process, with a new name, log and journal. Owned by the test's
 * thread.
 */
final class Node implements AutoCloseable {

	private static final Duration CEILING = Duration.ofMinutes(3);

	private final List<String> processes = new ArrayList<>();

	private final List<String> classPath = new ArrayList<>(List.of(System.getProperty("java.class.path")));

	private final String name;

	private final Class<?> application;

	private final Supplier<List<String>> properties;

	private final Path directory;

	private final FaultProxy proxy;

	private Process process;

	Node(String name, Class<?> application, Supplier<List<String>> properties, Path directory, FaultProxy proxy) {
		this.name = name;
		this.application = application;
		this.properties = properties;
		this.directory = directory;
		this.proxy = proxy;
	}

	/** Lets the files of a directory take the place of those on the class path. */
	void shadow(Path resources) {
		this.classPath.add(0, resources.toString());
	}

	/** Starts a process, and does not wait for it. */
	void start() {
		this.processes.add(this.name + "." + (this.processes.size() + 1));
		List<String> command = new ArrayList<>(List.of(
				Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1",
				"-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms128m", "-Xmx256m",
				"-Dspring.backgroundpreinitializer.ignore=true", "-cp", String.join(File.pathSeparator, this.classPath),
				Child.class.getName(), this.application.getName(), journal(process()).toString(),
				"--spring.main.banner-mode=off", "--spring.main.web-application-type=none",
				"--spring.data.redis.host=" + this.proxy.host(), "--spring.data.redis.port=" + this.proxy.port()));
		this.properties.get().forEach((property) -> command.add("--" + property));
		try {
			this.process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log().toFile()).start();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	void awaitReady() {
		await(process() + " is ready").atMost(CEILING).pollDelay(Duration.ZERO).until(() -> {
			requireAlive();
			return Files.readString(log()).contains(Child.READY);
		});
	}

	void requireAlive() {
		if (!this.process.isAlive()) {
			throw new IllegalStateException(
					process() + " ended by itself with status " + this.process.exitValue() + ": see " + log());
		}
	}

	/** Returns the name of the latest process. */
	String process() {
		return this.processes.get(this.processes.size() - 1);
	}

	FaultProxy proxy() {
		return this.proxy;
	}

	/** Gives the name and the journal of each process that this node has had. */
	void readJournals(BiConsumer<String, Stream<Journal.Line>> reader) {
		this.processes.forEach((process) -> reader.accept(process, Journal.read(journal(process))));
	}

	/** Ends the process in good order, as a deployment does. */
	void stop() {
		signal("TERM");
		await(process() + " has stopped").atMost(CEILING).until(() -> !this.process.isAlive());
	}

	void kill() {
		// Process.destroyForcibly would also close the lifeline, and race with it
		this.process.toHandle().destroyForcibly();
		this.process.onExit().join();
	}

	void signal(String signal) {
		try {
			Process kill = new ProcessBuilder("sh", "-c", "kill -s $0 $1", signal, Long.toString(this.process.pid()))
				.start();
			Assert.state(kill.onExit().join().exitValue() == 0, () -> "Cannot send SIG" + signal + " to " + process());
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private Path journal(String process) {
		return this.directory.resolve(process + ".journal");
	}

	private Path log() {
		return this.directory.resolve(process() + ".log");
	}

	@Override
	public void close() {
		if (this.process != null) {
			kill();
		}
		this.proxy.close();
	}

}
