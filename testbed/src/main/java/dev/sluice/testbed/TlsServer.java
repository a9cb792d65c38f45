package dev.sluice.testbed;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import dev.sluice.testbed.ServerProcess.Launch;

/**
 * A server that speaks only TLS and asks for a password, but for no client certificate.
 */
public final class TlsServer implements AutoCloseable {

	/** The password of the default user. */
	public static final String PASSWORD = "testbed-password";

	/** The password of a sentinel from {@link #startSentinel()}. */
	public static final String SENTINEL_PASSWORD = "sentinel-password";

	private static final SelfSignedCertificate CERTIFICATE = new SelfSignedCertificate();

	private final Fleet fleet;

	private final ServerProcess process;

	TlsServer(Fleet fleet) {
		this.fleet = fleet;
		this.process = fleet.startServer((port) -> arguments(port, "--requirepass", PASSWORD));
	}

	private static List<String> arguments(int port, String... further) {
		String certificate = CERTIFICATE.certificateFile().toString();
		return Stream
			.concat(Stream.of("--port", "0", "--tls-port", Integer.toString(port), "--tls-cert-file", certificate,
					"--tls-ca-cert-file", certificate, "--tls-key-file", CERTIFICATE.keyFile().toString(),
					"--tls-auth-clients", "no", "--tls-replication", "yes", "--tls-cluster", "yes"), Stream.of(further))
			.toList();
	}

	/**
	 * Starts a sentinel that knows this server as {@link SentinelGroup#NAME}, speaks only
	 * TLS, and ends with it.
	 */
	public ServerProcess startSentinel() {
		String config = String.join("\n", "sentinel monitor " + SentinelGroup.NAME + " " + host() + " " + port() + " 1",
				"sentinel auth-pass " + SentinelGroup.NAME + " " + PASSWORD, "requirepass " + SENTINEL_PASSWORD + "\n");
		return this.fleet.start(new Launch(config, (port) -> arguments(port, "--sentinel"), "+monitor"));
	}

	public String host() {
		return this.process.host();
	}

	public int port() {
		return this.process.port();
	}

	/**
	 * The PEM file for clients to trust. It is valid for localhost and 127.0.0.1.
	 */
	public Path certificate() {
		return CERTIFICATE.certificateFile();
	}

	/**
	 * The process, to stop and restart. Commands go through {@link #connect()}.
	 */
	public ServerProcess process() {
		return this.process;
	}

	/**
	 * Opens an authenticated connection, which the caller closes.
	 */
	public RespClient connect() {
		RespClient client = Unchecked.get(() -> new RespClient(
				CERTIFICATE.trustingSockets().createSocket(Loopback.address(port()).getAddress(), port())));
		client.call("AUTH", PASSWORD);
		return client;
	}

	@Override
	public void close() {
		this.fleet.close();
	}

}
