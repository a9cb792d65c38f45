package dev.sluice.embedded;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.function.Supplier;

import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.engine.Command;
import dev.sluice.embedded.internal.engine.Engine;
import dev.sluice.embedded.internal.net.RunningServer;

/**
 * Makes an {@link EmbeddedStreamServer} misbehave. A fault is in place when its method
 * returns, and the server keeps its port through all of them.
 * <p>
 * A command is named in any letter case, alone ({@code "XGROUP"}) or with its subcommand
 * ({@code "XGROUP CREATE"}). A name that the server does not know is refused with an
 * {@link IllegalArgumentException}.
 */
public final class ServerFaults {

	private final Supplier<RunningServer> server;

	ServerFaults(Supplier<RunningServer> server) {
		this.server = server;
	}

	/** Closes every client's connection. Clients can connect again at once. */
	public void dropConnections() {
		this.server.get().run(Engine::dropConnections);
	}

	/**
	 * Lets the next such command from a client take effect, then closes that connection
	 * in place of the reply. A blocked read counts once it has something to deliver, not
	 * when it times out. Each call loses one reply.
	 * @param command the name of the command
	 */
	public void loseNextReply(String command) {
		this.server.get().run((engine) -> engine.faults().loseNextReply(find(engine, command)));
	}

	/**
	 * Answers the next such command with an error and does not run it, whether it comes
	 * from a client, a transaction or a script. Each call fails one command.
	 * @param command the name of the command
	 * @param error the whole error, starting with its code, such as
	 * {@code "READONLY You can't write against a read only replica."}
	 */
	public void failNext(String command, String error) {
		if (error.isBlank()) {
			throw new IllegalArgumentException("The error must not be blank");
		}
		String bytes = new Bytes(error.getBytes(StandardCharsets.UTF_8)).toString();
		this.server.get().run((engine) -> engine.faults().failNext(find(engine, command), bytes));
	}

	/**
	 * Closes every connection, and each new one as it arrives, until the time has passed
	 * on the server's clock or {@link #clear()} is called. Returns at once. Data is kept.
	 * @param duration how long to be down
	 */
	public void goDownFor(Duration duration) {
		this.server.get().goDown(EmbeddedStreamServer.checkSpan(duration));
	}

	/**
	 * Acts as a restart of a server with persistence: connections, cached scripts and
	 * changes by CONFIG SET are lost, and data is kept.
	 */
	public void restart() {
		this.server.get().restart(true);
	}

	/** Acts as a restart of a server without persistence: the data is lost too. */
	public void restartWithoutData() {
		this.server.get().restart(false);
	}

	/** Ends an outage, and cancels the faults that have not struck yet. */
	public void clear() {
		this.server.get().run((engine) -> engine.faults().clear());
		this.server.get().comeBack();
	}

	private static Command find(Engine engine, String name) {
		Command command = engine.commands().named(name.strip().replaceAll("\\s+", "|"));
		if (command == null) {
			throw new IllegalArgumentException(
					"The embedded server has no command '" + name + "' with profile " + engine.commands().dialect());
		}
		return command;
	}

}
