package dev.sluice.embedded.internal.protocol;

import java.util.Arrays;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * Reads one connection's requests, in the multi-bulk or the inline form. It keeps its
 * place between calls, and allocates only for bytes that have arrived.
 */
public final class RequestDecoder {

	public static final int MAX_ARGUMENTS = 1024 * 1024;

	public static final int MAX_REQUEST_BYTES = 64 * 1024 * 1024;

	public static final int MAX_LINE_BYTES = 64 * 1024;

	private static final int MAX_ANONYMOUS_ARGUMENTS = 10;

	private static final int MAX_ANONYMOUS_BYTES = 16 * 1024;

	private static final byte[][] NONE = {};

	private byte[][] arguments = NONE;

	private int expected;

	private int count;

	private int bulkLength = -1;

	private long requestBytes;

	/** Returns the next request, or null until it has arrived in full. */
	public byte @Nullable [][] decode(ByteBuf in, boolean authenticated) {
		while (this.expected == 0) {
			int end = lineEnd(in, "too big mbulk count string");
			if (end < 0) {
				return null;
			}
			if (in.getByte(in.readerIndex()) == '*') {
				start(readLength(in, end), authenticated);
				continue;
			}
			byte[][] words = InlineRequest.split(in.readSlice(end + 1 - in.readerIndex()));
			if (words.length > 0) {
				return words;
			}
		}
		while (this.count < this.expected) {
			if ((this.bulkLength < 0 && !readBulkLength(in, authenticated))
					|| in.readableBytes() < this.bulkLength + 2) {
				return null;
			}
			readBulk(in);
		}
		byte[][] request = this.arguments;
		this.arguments = NONE;
		this.expected = 0;
		this.requestBytes = 0;
		return request;
	}

	/** The heap that an unfinished request takes. */
	public long heldBytes() {
		return (this.expected > 0) ? this.requestBytes - Math.max(0, this.bulkLength) + 24L * this.count : 0;
	}

	private void start(long length, boolean authenticated) {
		if (length == Long.MIN_VALUE || length > MAX_ARGUMENTS) {
			throw new ProtocolException("invalid multibulk length");
		}
		if (!authenticated && length > MAX_ANONYMOUS_ARGUMENTS) {
			throw new ProtocolException("unauthenticated multibulk length");
		}
		this.expected = (int) Math.max(0, length);
		this.arguments = new byte[Math.min(this.expected, 32)][];
		this.count = 0;
	}

	private boolean readBulkLength(ByteBuf in, boolean authenticated) {
		int end = lineEnd(in, "too big bulk count string");
		if (end < 0) {
			return false;
		}
		byte type = in.getByte(in.readerIndex());
		if (type != '$') {
			throw new ProtocolException("expected '$', got '" + (char) (type & 0xff) + "'");
		}
		long length = readLength(in, end);
		if (length < 0 || length > MAX_REQUEST_BYTES - this.requestBytes) {
			throw new ProtocolException("invalid bulk length");
		}
		if (!authenticated && length > MAX_ANONYMOUS_BYTES) {
			throw new ProtocolException("unauthenticated bulk length");
		}
		this.bulkLength = (int) length;
		this.requestBytes += length;
		return true;
	}

	private void readBulk(ByteBuf in) {
		byte[] argument = new byte[this.bulkLength];
		in.readBytes(argument);
		if (in.readShort() != Reply.CRLF) {
			throw new ProtocolException("expected CRLF after a bulk string");
		}
		if (this.count == this.arguments.length) {
			this.arguments = Arrays.copyOf(this.arguments, Math.min(this.expected, this.count * 2));
		}
		this.arguments[this.count++] = argument;
		this.bulkLength = -1;
	}

	private int lineEnd(ByteBuf in, String tooLong) {
		int start = in.readerIndex();
		int end = in.indexOf(start, start + Math.min(in.readableBytes(), MAX_LINE_BYTES), (byte) '\n');
		if (end < 0 && in.readableBytes() >= MAX_LINE_BYTES) {
			boolean inline = this.expected == 0 && in.getByte(start) != '*';
			throw new ProtocolException(inline ? "too big inline request" : tooLong);
		}
		return end;
	}

	/** Consumes a line such as {@code $12}. A malformed one gives the smallest long. */
	private static long readLength(ByteBuf in, int end) {
		int at = in.readerIndex() + 1;
		in.readerIndex(end + 1);
		boolean negative = in.getByte(at) == '-';
		at += negative ? 1 : 0;
		int digits = end - 1 - at;
		if (digits < 1 || digits > 18 || in.getByte(end - 1) != '\r') {
			return Long.MIN_VALUE;
		}
		long length = 0;
		for (; at < end - 1; at++) {
			int digit = in.getByte(at) - '0';
			if (digit < 0 || digit > 9) {
				return Long.MIN_VALUE;
			}
			length = length * 10 + digit;
		}
		return negative ? -length : length;
	}

}
