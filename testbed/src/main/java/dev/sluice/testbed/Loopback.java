package dev.sluice.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The address that everything in the testbed is bound to.
 */
public final class Loopback {

	public static final String HOST = "127.0.0.1";

	private Loopback() {
	}

	/**
	 * A port that is free now. It and its cluster bus port (10,000 higher) lie below the
	 * ephemeral range, so no outgoing connection takes them while a server restarts.
	 */
	public static int freePort() {
		for (int attempt = 1;; attempt++) {
			try (ServerSocket socket = listen(ThreadLocalRandom.current().nextInt(10_000, 20_000))) {
				return socket.getLocalPort();
			}
			catch (IOException ex) {
				if (attempt == 100) {
					throw new UncheckedIOException("Found no free port", ex);
				}
			}
		}
	}

	static ServerSocket listen(int port) throws IOException {
		return new ServerSocket(port, 512, address(port).getAddress());
	}

	static InetSocketAddress address(int port) {
		return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
	}

}
