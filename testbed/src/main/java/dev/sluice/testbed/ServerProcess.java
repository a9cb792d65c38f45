package dev.sluice.testbed;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

import org.jspecify.annotations.Nullable;

/**
 * A real server on a free loopback port, in a directory of its own. It never outlives the
 * JVM. One thread at a time may stop and start it.
 */
public final class ServerProcess implements AutoCloseable {

	private final TempDirectory directory = new TempDirectory();

	private final ServerBinary binary;

	private final Launch launch;

	private int port;

	private volatile ChildProcess process;

	ServerProcess(ServerBinary binary, Launch launch) {
		this.binary = binary;
		this.launch = launch;
		this.process = ChildProcess.onFreePort((port) -> {
			this.directory.clear();
			this.port = port;
			return spawn();
		}, launch.readyText());
	}

	/**
	 * Starts a server and waits until it takes commands. It saves only when it stops,
	 * unless arguments such as {@code "--appendonly", "yes"} say otherwise.
	 */
	public static ServerProcess start(ServerBinary binary, String... arguments) {
		return new ServerProcess(binary, Launch.server((port) -> List.of(arguments)));
	}

	private ChildProcess spawn() {
		// Sentinel insists on a file that it can rewrite
		Path config = directory().resolve("server.conf");
		if (Files.notExists(config)) {
			Unchecked.run(() -> Files.writeString(config, this.launch.config()));
		}
		List<String> command = new ArrayList<>(List.of(this.binary.path().toString(), config.toString(), "--bind",
				Loopback.HOST, "--port", Integer.toString(this.port)));
		command.addAll(this.launch.arguments().apply(this.port));
		command.addAll(List.of("--loglevel", "notice"));
		return new ChildProcess(command, directory());
	}

	public ServerBinary binary() {
		return this.binary;
	}

	public String host() {
		return Loopback.HOST;
	}

	public int port() {
		return this.port;
	}

	/**
	 * The address as {@code host:port}.
	 */
	public String address() {
		return host() + ":" + this.port;
	}

	public Path directory() {
		return this.directory.path();
	}

	public long pid() {
		return this.process.pid();
	}

	public boolean isAlive() {
		return this.process.isAlive();
	}

	/**
	 * What the server has logged since it last started.
	 */
	public String log() {
		return this.process.log();
	}

	/**
	 * Opens a connection, which the caller closes.
	 */
	public RespClient connect() {
		return RespClient.connect(this.port);
	}

	/**
	 * Runs one command on a connection of its own.
	 * @see RespClient#call(Object...)
	 */
	public @Nullable Object call(Object... arguments) {
		try (RespClient client = connect()) {
			return client.call(arguments);
		}
	}

	/**
	 * Shuts the server down in good order, which saves its data.
	 */
	public void stop() {
		this.process.stop("TERM");
	}

	/**
	 * Ends the server as {@code kill -9} does.
	 */
	public void kill() {
		this.process.kill();
	}

	/**
	 * Freezes the server with SIGSTOP. Its connections stay open.
	 */
	public void pause() {
		this.process.signal("STOP");
	}

	public void resume() {
		this.process.signal("CONT");
	}

	/**
	 * Starts again on the same port with its data. A running server is stopped first; one
	 * that was killed comes back with only what it had persisted.
	 */
	public void restart() {
		stop();
		respawn();
	}

	/**
	 * Starts again on the same port with no data, after a kill if it is running.
	 */
	public void restartEmpty() {
		kill();
		this.directory.clear();
		respawn();
	}

	private void respawn() {
		this.process = spawn();
		this.process.awaitReady(this.launch.readyText());
	}

	@Override
	public void close() {
		kill();
		this.directory.close();
	}

	@Override
	public String toString() {
		return this.binary + " at " + address();
	}

	/**
	 * How a kind of server is started: its configuration file, its arguments for a port,
	 * and what it logs once it takes commands.
	 */
	record Launch(String config, IntFunction<List<String>> arguments, String readyText) {

		static Launch server(IntFunction<List<String>> arguments) {
			// A save point that is never reached still makes a shutdown save
			return new Launch("save \"\"\nsave 31536000 1\nrepl-diskless-sync-delay 0\n", arguments,
					"Ready to accept connections");
		}

	}

}
