package dev.sluice.testbed;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A real PostgreSQL on a free loopback port, which asks for no password and never
 * outlives the JVM. One thread at a time may stop and start it.
 */
public final class PostgresProcess implements AutoCloseable {

	/** The system property that names PostgreSQL's bin directory. */
	public static final String PROPERTY = "sluice.test.postgres";

	public static final String USER = "sluice";

	private static final String READY = "ready to accept connections";

	private static final int NOBODY = 65534;

	private final TempDirectory directory = new TempDirectory();

	private final Path programs;

	private final List<String> settings;

	// PostgreSQL refuses to run as root
	private final boolean root = System.getProperty("user.name").equals("root");

	private int port;

	private volatile ChildProcess process;

	private PostgresProcess(Path programs, List<String> settings) {
		this.programs = programs;
		this.settings = settings;
		if (this.root) {
			Unchecked.run(() -> Files.setAttribute(this.directory.path(), "unix:uid", NOBODY));
		}
		ChildProcess
			.run(command("initdb", "--username", USER, "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8"));
		this.process = ChildProcess.onFreePort((port) -> {
			this.port = port;
			return spawn();
		}, READY);
	}

	/**
	 * Whether {@value #PROPERTY} is set. Tests skip when it is not; a wrong value makes
	 * {@link #start} fail.
	 */
	public static boolean isAvailable() {
		return !System.getProperty(PROPERTY, "").isBlank();
	}

	/**
	 * Starts a server with an empty database. Commits survive the end of a process but
	 * are not synced to disk, unless settings such as {@code "fsync=on"} say otherwise.
	 */
	public static PostgresProcess start(String... settings) {
		if (!isAvailable()) {
			throw new IllegalStateException("Set the system property " + PROPERTY + " to PostgreSQL's bin directory");
		}
		return new PostgresProcess(Path.of(System.getProperty(PROPERTY)).toAbsolutePath(), List.of(settings));
	}

	private ChildProcess spawn() {
		List<String> command = command("postgres", "-h", Loopback.HOST, "-p", Integer.toString(this.port), "-k", "",
				"--fsync=off", "--dynamic_shared_memory_type=mmap");
		this.settings.forEach((setting) -> command.add("--" + setting));
		return new ChildProcess(command, this.directory.path());
	}

	private List<String> command(String program, String... arguments) {
		List<String> command = new ArrayList<>();
		if (this.root) {
			command.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
		}
		command.addAll(List.of(this.programs.resolve(program).toString(), "-D", this.directory.path() + "/data"));
		command.addAll(List.of(arguments));
		return command;
	}

	public int port() {
		return this.port;
	}

	/**
	 * A URL that includes the user.
	 */
	public String jdbcUrl() {
		return "jdbc:postgresql://" + Loopback.HOST + ":" + this.port + "/postgres?user=" + USER;
	}

	/**
	 * Ends the server with no checkpoint, as a crash does.
	 */
	public void stop() {
		this.process.stop("QUIT");
	}

	/**
	 * Stops the server if it is running, and starts it on the same port with its data.
	 */
	public void restart() {
		stop();
		this.process = spawn();
		this.process.awaitReady(READY);
	}

	@Override
	public void close() {
		stop();
		this.directory.close();
	}

}
