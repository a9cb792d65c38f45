package dev.sluice.embedded;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A client that shows a reply exactly as it came, so that tests can see its shape. */
public final class TestClient implements AutoCloseable {

	private final Socket socket;

	private final InputStream in;

	public TestClient(EmbeddedStreamServer server) {
		this(server.port());
	}

	public TestClient(int port) {
		try {
			this.socket = new Socket(InetAddress.getLoopbackAddress(), port);
			this.socket.setSoTimeout(60_000);
			this.socket.setTcpNoDelay(true);
			this.in = new BufferedInputStream(this.socket.getInputStream());
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Sends a command whose words are separated by spaces, and describes the reply. */
	public String call(String line) {
		return call(line.split(" "));
	}

	public String call(String... words) {
		write(encode(List.of(words)));
		return read().toString();
	}

	public void send(String line) {
		write(encode(List.of(line.split(" "))));
	}

	public static String encode(List<String> words) {
		StringBuilder request = new StringBuilder("*" + words.size() + "\r\n");
		words.forEach((word) -> request.append('$').append(word.length()).append("\r\n").append(word).append("\r\n"));
		return request.toString();
	}

	public void write(String bytes) {
		try {
			this.socket.getOutputStream().write(bytes.getBytes(StandardCharsets.ISO_8859_1));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Reads one reply, or {@link Resp#CLOSED} when the server has hung up. */
	public Resp read() {
		try {
			return Resp.read(this.in);
		}
		catch (EOFException | SocketException ex) {
			return Resp.CLOSED;
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	@Override
	public void close() {
		try {
			this.socket.close();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
