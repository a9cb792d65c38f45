package dev.sluice.testbed;

import java.io.IOException;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy in front of a loopback port, which fails as networks do. Any thread may
 * order a fault.
 */
public final class FaultProxy implements AutoCloseable {

	private final Set<ProxiedConnection> connections = ConcurrentHashMap.newKeySet();

	private final AtomicReference<@Nullable ReplyLoss> orderedLoss = new AtomicReference<>();

	private final int port = Loopback.freePort();

	private volatile int targetPort;

	private @Nullable Listener listener;

	private boolean closed;

	private FaultProxy(int targetPort) {
		this.targetPort = targetPort;
	}

	public static FaultProxy to(int targetPort) {
		FaultProxy proxy = new FaultProxy(targetPort);
		proxy.acceptConnections();
		return proxy;
	}

	public String host() {
		return Loopback.HOST;
	}

	public int port() {
		return this.port;
	}

	/**
	 * The number of connections that clients have open to the proxy.
	 */
	public int openConnections() {
		return (int) this.connections.stream().filter(ProxiedConnection::isOpen).count();
	}

	/**
	 * Closes every connection, at both ends.
	 */
	public void cutConnections() {
		this.connections.forEach(ProxiedConnection::cut);
	}

	/**
	 * Makes the present connections drop all that is sent either way, a close included.
	 * New connections work.
	 */
	public void blackHole() {
		this.connections.forEach(ProxiedConnection::silence);
	}

	/**
	 * Keeps the server from hearing that a client has closed one of the present
	 * connections, as a slow network does for a while.
	 */
	public void withholdCloses() {
		this.connections.forEach(ProxiedConnection::withholdClose);
	}

	/**
	 * Refuses new connections until {@link #acceptConnections()}. The present ones go on,
	 * so an outage is this and then {@link #cutConnections()}.
	 */
	public synchronized void refuseConnections() {
		Listener listener = this.listener;
		if (listener != null) {
			this.listener = null;
			Unchecked.run(listener.socket()::close);
			// The port stays bound until the thread has left accept()
			Unchecked.run(listener.thread()::join);
		}
	}

	/**
	 * Refuses new connections for a while, and returns at once.
	 */
	public void refuseConnections(Duration duration) {
		refuseConnections();
		CompletableFuture.delayedExecutor(duration.toMillis(), TimeUnit.MILLISECONDS).execute(this::acceptConnections);
	}

	public synchronized void acceptConnections() {
		if (this.listener == null && !this.closed) {
			ServerSocket socket = Unchecked.get(() -> Loopback.listen(this.port));
			this.listener = new Listener(socket, startThread("listener", () -> accept(socket)));
		}
	}

	/**
	 * Forwards the next request that has this word as its command or as an argument, in
	 * any letter case, waits for the server's answer, and closes that connection instead
	 * of passing it on. Earlier pipelined requests still get their replies. Not for TLS
	 * or subscribed connections.
	 * @return completed once the reply has been lost
	 * @throws IllegalStateException if an earlier order still waits for its request
	 */
	public CompletableFuture<Void> loseReplyTo(String command) {
		ReplyLoss loss = ReplyLoss.of(command);
		if (!this.orderedLoss.compareAndSet(null, loss)) {
			throw new IllegalStateException("An earlier loseReplyTo still waits for its request");
		}
		return loss.lost();
	}

	/**
	 * Sends new connections to another port. The present ones stay where they are.
	 */
	public void retarget(int targetPort) {
		this.targetPort = targetPort;
	}

	private void accept(ServerSocket socket) {
		while (!socket.isClosed()) {
			try {
				ProxiedConnection connection = new ProxiedConnection(socket.accept(), this.orderedLoss);
				this.connections.removeIf(ProxiedConnection::hasEnded);
				this.connections.add(connection);
				connection.start(this.targetPort);
			}
			catch (IOException ex) {
				// The listener was closed, or a client gave up early
			}
		}
	}

	static Thread startThread(String job, Runnable task) {
		Thread thread = new Thread(task, "fault-proxy-" + job);
		thread.setDaemon(true);
		thread.start();
		return thread;
	}

	@Override
	public synchronized void close() {
		this.closed = true;
		refuseConnections();
		cutConnections();
	}

	private record Listener(ServerSocket socket, Thread thread) {
	}

}
