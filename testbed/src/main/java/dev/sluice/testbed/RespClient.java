package dev.sluice.testbed;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;

/**
 * A blocking RESP2 client for set-up and assertions; threads that share it take turns. A
 * broken connection or a timeout is an {@link java.io.UncheckedIOException}.
 */
public final class RespClient implements AutoCloseable {

	private static final byte[] CRLF = { '\r', '\n' };

	private final Socket socket;

	private final DataInputStream in;

	private final OutputStream out;

	RespClient(Socket socket) throws IOException {
		this.socket = socket;
		socket.setTcpNoDelay(true);
		socket.setSoTimeout((int) Wait.CEILING.toMillis());
		this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
		this.out = new BufferedOutputStream(socket.getOutputStream());
	}

	/**
	 * Connects to a loopback port.
	 */
	public static RespClient connect(int port) {
		return Unchecked.get(() -> new RespClient(new Socket(Loopback.address(port).getAddress(), port)));
	}

	/**
	 * Sets how long a reply may take: a minute by default.
	 */
	public void setTimeout(Duration timeout) {
		Unchecked.run(() -> this.socket.setSoTimeout((int) timeout.toMillis()));
	}

	/**
	 * Runs a command. A {@code byte[]} argument is sent as it is, any other as its text.
	 * @return a String, a Long, null, or a List of these; an error within a list (as from
	 * EXEC) is a {@link RespException} element
	 * @throws RespException if the reply is an error
	 */
	public @Nullable Object call(Object... arguments) {
		return exchange(arguments, (bytes) -> new String(bytes, StandardCharsets.UTF_8));
	}

	/**
	 * Like {@link #call}, but bulk strings come as {@code byte[]}.
	 */
	public @Nullable Object callBytes(Object... arguments) {
		return exchange(arguments, (bytes) -> bytes);
	}

	public String callString(Object... arguments) {
		return (String) callNonNull(arguments);
	}

	public long callLong(Object... arguments) {
		return (Long) callNonNull(arguments);
	}

	public List<Object> callList(Object... arguments) {
		return new ArrayList<>((List<?>) callNonNull(arguments));
	}

	private Object callNonNull(Object[] arguments) {
		return Objects.requireNonNull(call(arguments), () -> arguments[0] + " gave nil");
	}

	private synchronized @Nullable Object exchange(Object[] arguments, Function<byte[], Object> bulk) {
		List<@Nullable Object> replies = Unchecked.get(() -> {
			write(arguments);
			return read(1, bulk);
		});
		if (replies.get(0) instanceof RespException error) {
			throw error;
		}
		return replies.get(0);
	}

	private void write(Object[] arguments) throws IOException {
		writeLine(utf8("*" + arguments.length));
		for (Object argument : arguments) {
			byte[] bytes = (argument instanceof byte[] raw) ? raw : utf8(argument.toString());
			writeLine(utf8("$" + bytes.length));
			writeLine(bytes);
		}
		this.out.flush();
	}

	private void writeLine(byte[] line) throws IOException {
		this.out.write(line);
		this.out.write(CRLF);
	}

	private List<@Nullable Object> read(int count, Function<byte[], Object> bulk) throws IOException {
		List<@Nullable Object> values = new ArrayList<>();
		while (values.size() < count) {
			char type = (char) this.in.readByte();
			String line = readLine();
			values.add(switch (type) {
				case '+' -> line;
				case '-' -> new RespException(line);
				case ':' -> Long.valueOf(line);
				case '$' -> line.equals("-1") ? null : bulk.apply(readBulk(Integer.parseInt(line)));
				case '*' -> line.equals("-1") ? null : read(Integer.parseInt(line), bulk);
				default -> throw new IOException("Not a RESP2 reply: " + type + line);
			});
		}
		return values;
	}

	private String readLine() throws IOException {
		ByteArrayOutputStream line = new ByteArrayOutputStream();
		for (byte next = this.in.readByte(); next != '\r'; next = this.in.readByte()) {
			line.write(next);
		}
		this.in.skipNBytes(1);
		return line.toString(StandardCharsets.UTF_8);
	}

	private byte[] readBulk(int length) throws IOException {
		byte[] bytes = new byte[length];
		this.in.readFully(bytes);
		this.in.skipNBytes(CRLF.length);
		return bytes;
	}

	private static byte[] utf8(String text) {
		return text.getBytes(StandardCharsets.UTF_8);
	}

	@Override
	public void close() {
		Unchecked.run(this.socket::close);
	}

}
