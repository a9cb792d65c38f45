package dev.sluice.embedded.internal.protocol;

import java.nio.charset.StandardCharsets;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * Writes replies straight into a buffer, in the shapes of RESP2 or RESP3. Text has one
 * byte for each character.
 */
public final class Reply {

	/** The most that one reply may take, together with those not yet handed on. */
	public static final int MAX_BYTES = 128 * 1024 * 1024;

	static final short CRLF = ('\r' << 8) | '\n';

	private final ByteBufAllocator allocator;

	private final byte[] digits = new byte[48];

	private @Nullable ByteBuf buffer;

	private boolean resp3;

	public Reply(ByteBufAllocator allocator) {
		this.allocator = allocator;
	}

	public boolean isResp3() {
		return this.resp3;
	}

	public void useResp3(boolean resp3) {
		this.resp3 = resp3;
	}

	/** The number of bytes written and not yet taken. */
	public int size() {
		return (this.buffer != null) ? this.buffer.writerIndex() : 0;
	}

	/** Takes back whatever was written since {@link #size()} gave this number. */
	public void truncate(int size) {
		if (this.buffer != null) {
			this.buffer.writerIndex(size);
		}
	}

	/** A view of what was written, valid until the next write. */
	public ByteBuf written() {
		return (this.buffer != null) ? this.buffer.slice() : Unpooled.EMPTY_BUFFER;
	}

	/** Hands over what was written. The caller releases it. */
	public ByteBuf take() {
		ByteBuf written = (this.buffer != null) ? this.buffer : Unpooled.EMPTY_BUFFER;
		this.buffer = null;
		return written;
	}

	public Reply ok() {
		return status("OK");
	}

	public Reply status(String text) {
		return line('+', text.replace('\r', ' ').replace('\n', ' '));
	}

	/** The text starts with the error's code. */
	public Reply error(String text) {
		return line('-', text.replace('\r', ' ').replace('\n', ' '));
	}

	public Reply integer(long value) {
		return header(':', value);
	}

	/** Writes 1 or 0. */
	public Reply flag(boolean value) {
		return integer(value ? 1 : 0);
	}

	public Reply bool(boolean value) {
		return this.resp3 ? line('#', value ? "t" : "f") : flag(value);
	}

	public Reply decimal(String text) {
		return this.resp3 ? line(',', text) : bulk(text);
	}

	public Reply bigNumber(String text) {
		return this.resp3 ? line('(', text.replace('\r', ' ').replace('\n', ' ')) : bulk(text);
	}

	public Reply bulk(byte @Nullable [] value) {
		if (value == null) {
			return nil();
		}
		header('$', value.length);
		room(value.length + 2).writeBytes(value).writeShort(CRLF);
		return this;
	}

	public Reply bulk(String text) {
		return bulk(text.getBytes(StandardCharsets.ISO_8859_1));
	}

	/** Writes bytes that are a whole value of the protocol already. */
	public Reply encoded(byte[] value) {
		room(value.length).writeBytes(value);
		return this;
	}

	/** Grows the buffer in one step, for a long reply whose size is known. */
	public void reserve(int bytes) {
		room(bytes).ensureWritable(bytes);
	}

	/** Writes two unsigned numbers, joined by a dash, as one bulk string. */
	public Reply dashed(long first, long second) {
		if (first < 0 || second < 0) {
			return bulk(Long.toUnsignedString(first) + "-" + Long.toUnsignedString(second));
		}
		int end = this.digits.length - 2;
		int at = prependDigits(second, prependCrlf(this.digits.length));
		this.digits[--at] = '-';
		at = prependDigits(first, at);
		return writeDigits('$', prependDigits(end - at, prependCrlf(at)));
	}

	public Reply verbatim(String format, String text) {
		if (!this.resp3) {
			return bulk(text);
		}
		return line('=', (text.length() + 4) + "\r\n" + format + ":" + text);
	}

	public Reply nil() {
		return this.resp3 ? line('_', "") : line('$', "-1");
	}

	public Reply nilArray() {
		return this.resp3 ? line('_', "") : line('*', "-1");
	}

	public Reply array(long size) {
		return header('*', size);
	}

	public Reply map(long pairs) {
		return this.resp3 ? header('%', pairs) : array(2 * pairs);
	}

	public Reply set(long size) {
		return header(this.resp3 ? '~' : '*', size);
	}

	public Reply push(long size) {
		return header(this.resp3 ? '>' : '*', size);
	}

	private Reply line(char type, String text) {
		ByteBuf out = room(text.length() + 3).writeByte(type);
		out.writeCharSequence(text, StandardCharsets.ISO_8859_1);
		out.writeShort(CRLF);
		return this;
	}

	private Reply header(char type, long value) {
		if (value < 0) {
			return line(type, Long.toString(value));
		}
		return writeDigits(type, prependDigits(value, prependCrlf(this.digits.length)));
	}

	private int prependCrlf(int end) {
		this.digits[end - 2] = '\r';
		this.digits[end - 1] = '\n';
		return end - 2;
	}

	private int prependDigits(long value, int end) {
		int at = end;
		long rest = value;
		do {
			this.digits[--at] = (byte) ('0' + rest % 10);
			rest /= 10;
		}
		while (rest > 0);
		return at;
	}

	private Reply writeDigits(char type, int start) {
		this.digits[start - 1] = (byte) type;
		int length = this.digits.length - start + 1;
		room(length).writeBytes(this.digits, start - 1, length);
		return this;
	}

	private ByteBuf room(int bytes) {
		if (this.buffer == null) {
			this.buffer = this.allocator.buffer(Math.max(1024, bytes));
		}
		if (bytes > MAX_BYTES - this.buffer.writerIndex()) {
			throw new TooLargeException();
		}
		return this.buffer;
	}

	/** A reply outgrew {@link #MAX_BYTES}. */
	public static final class TooLargeException extends RuntimeException {

		TooLargeException() {
			super(null, null, false, false);
		}

	}

}
