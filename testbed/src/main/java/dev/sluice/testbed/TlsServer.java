package dev.sluice.testbed;

import java.nio.file.Path;
import java.util.List;

/**
 * A server that speaks only TLS and asks for a password, but for no client certificate.
 */
public final class TlsServer implements AutoCloseable {

	/** The password of the default user. */
	public static final String PASSWORD = "testbed-password";

	private static final SelfSignedCertificate CERTIFICATE = new SelfSignedCertificate();

	private final ServerProcess process;

	TlsServer(Fleet fleet) {
		this.process = fleet.startServer((port) -> List.of("--port", "0", "--tls-port", Integer.toString(port),
				"--tls-cert-file", CERTIFICATE.certificateFile().toString(), "--tls-key-file",
				CERTIFICATE.keyFile().toString(), "--tls-auth-clients", "no", "--requirepass", PASSWORD));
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
		this.process.close();
	}

}
