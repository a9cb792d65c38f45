package dev.sluice.embedded;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A reply: its type marker, and either its text or its elements. */
public record Resp(char type, String text, List<Resp> elements) {

	public static final Resp CLOSED = new Resp('!', "closed", List.of());

	static Resp read(InputStream in) throws IOException {
		StringBuilder line = new StringBuilder();
		for (int next = in.read(); next != '\n'; next = in.read()) {
			if (next < 0) {
				throw new EOFException();
			}
			line.append((char) next);
		}
		char type = line.charAt(0);
		String text = line.substring(1, line.length() - 1);
		if ("$=*%~>".indexOf(type) < 0) {
			return new Resp(type, text, List.of());
		}
		int length = Integer.parseInt(text);
		if (length < 0) {
			return new Resp('_', String.valueOf(type), List.of());
		}
		if (type == '$' || type == '=') {
			String bulk = new String(in.readNBytes(length), StandardCharsets.ISO_8859_1);
			in.skipNBytes(2);
			return new Resp(type, bulk, List.of());
		}
		List<Resp> elements = new ArrayList<>();
		for (int i = 0; i < ((type == '%') ? 2 * length : length); i++) {
			elements.add(read(in));
		}
		return new Resp(type, "", elements);
	}

	public Resp get(int index) {
		return this.elements.get(index);
	}

	/**
	 * Bulk strings and arrays are bare, and all else keeps its marker: {@code [a, :1]}.
	 */
	@Override
	public String toString() {
		return switch (this.type) {
			case '$' -> this.text;
			case '_' -> "nil" + this.text;
			case '*' -> this.elements.toString();
			case '%', '~', '>' -> this.type + this.elements.toString();
			default -> this.type + this.text;
		};
	}

}
