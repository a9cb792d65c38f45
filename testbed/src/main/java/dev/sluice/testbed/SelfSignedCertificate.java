package dev.sluice.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;

import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * A new key and a certificate for loopback, as PEM files that last until the JVM exits.
 */
final class SelfSignedCertificate {

	private static final String ALIAS = "server";

	private static final String STORE_PASSWORD = "testbed";

	private final TempDirectory directory = new TempDirectory();

	private final SocketFactory trustingSockets;

	SelfSignedCertificate() {
		Path file = this.directory.path().resolve("server.p12");
		ChildProcess.run(List.of(Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-genkeypair",
				"-alias", ALIAS, "-keyalg", "EC", "-dname", "CN=localhost", "-ext",
				"san=dns:localhost,ip:" + Loopback.HOST, "-keystore", file.toString(), "-storepass", STORE_PASSWORD));
		try {
			KeyStore store = KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
			writePem(certificateFile(), "CERTIFICATE", store.getCertificate(ALIAS).getEncoded());
			writePem(keyFile(), "PRIVATE KEY", store.getKey(ALIAS, STORE_PASSWORD.toCharArray()).getEncoded());
			TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
			trust.init(store);
			SSLContext context = SSLContext.getInstance("TLS");
			context.init(null, trust.getTrustManagers(), null);
			this.trustingSockets = context.getSocketFactory();
		}
		catch (IOException | GeneralSecurityException ex) {
			throw new IllegalStateException("Cannot make a certificate from " + file, ex);
		}
	}

	Path certificateFile() {
		return this.directory.path().resolve("server.crt");
	}

	Path keyFile() {
		return this.directory.path().resolve("server.key");
	}

	SocketFactory trustingSockets() {
		return this.trustingSockets;
	}

	private static void writePem(Path file, String label, byte[] content) throws IOException {
		Files.write(file, List.of("-----BEGIN " + label + "-----",
				Base64.getMimeEncoder(64, new byte[] { '\n' }).encodeToString(content), "-----END " + label + "-----"));
	}

}
