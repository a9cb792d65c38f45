package dev.sluice.embedded.internal.protocol;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

import io.netty.buffer.ByteBuf;

/** A request as typed into a terminal: words, which may be quoted. */
final class InlineRequest {

	private InlineRequest() {
	}

	static byte[][] split(ByteBuf line) {
		List<byte[]> words = new ArrayList<>();
		while (line.isReadable()) {
			if (isSpace(peek(line))) {
				line.skipBytes(1);
			}
			else {
				words.add(word(line));
			}
		}
		// A web page can make a browser send this to loopback, with commands in the body
		if (!words.isEmpty() && new String(words.get(0), StandardCharsets.ISO_8859_1).matches("(?i)POST|Host:")) {
			throw new ProtocolException("this is not an HTTP server");
		}
		return words.toArray(byte[][]::new);
	}

	private static byte[] word(ByteBuf line) {
		ByteArrayOutputStream word = new ByteArrayOutputStream();
		while (!isSpace(peek(line))) {
			byte next = line.readByte();
			if (next == '"' || next == '\'') {
				quoted(line, next, word);
			}
			else {
				word.write(next);
			}
		}
		return word.toByteArray();
	}

	private static void quoted(ByteBuf line, byte quote, ByteArrayOutputStream word) {
		while (line.readableBytes() > 1 && peek(line) != quote) {
			byte next = line.readByte();
			boolean escape = next == '\\' && (quote == '"' || peek(line) == quote);
			word.write(escape ? escaped(line) : next);
		}
		if (!line.isReadable() || line.readByte() != quote || !isSpace(peek(line))) {
			throw new ProtocolException("unbalanced quotes in request");
		}
	}

	private static int escaped(ByteBuf line) {
		byte code = line.readByte();
		if (code == 'x' && line.readableBytes() >= 2 && HexFormat.isHexDigit(peek(line))
				&& HexFormat.isHexDigit(line.getByte(line.readerIndex() + 1))) {
			return HexFormat.fromHexDigits(line.readCharSequence(2, StandardCharsets.ISO_8859_1));
		}
		int known = "nrtba".indexOf(code);
		return (known >= 0) ? "\n\r\t\b\007".charAt(known) : code;
	}

	private static byte peek(ByteBuf line) {
		return line.getByte(line.readerIndex());
	}

	private static boolean isSpace(byte value) {
		return value == ' ' || value == '\t' || value == '\r' || value == '\n';
	}

}
