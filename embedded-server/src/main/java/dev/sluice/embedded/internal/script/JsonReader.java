package dev.sluice.embedded.internal.script;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.sluice.embedded.internal.data.Bytes;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** Reads one JSON text into Lua values, for {@code cjson.decode}. */
final class JsonReader {

	private static final Pattern LITERAL = Pattern.compile("true|false|null|-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

	private static final Pattern CODE_UNIT = Pattern.compile("\\\\u(\\p{XDigit}{4})");

	private final Supervisor supervisor;

	private final String text;

	private int at;

	JsonReader(Supervisor supervisor, String text) {
		this.supervisor = supervisor;
		this.text = text;
	}

	LuaValue readDocument() {
		this.supervisor.allocate(this.text.length());
		LuaValue value = value(1);
		skipBlanks();
		expect(this.at == this.text.length(), "the end");
		return value;
	}

	private LuaValue value(int depth) {
		this.supervisor.allocate(48);
		if (depth > JsonLibrary.MAX_DEPTH) {
			throw new LuaError("Found too many nested data structures (" + depth + ") at character " + this.at);
		}
		if (take('"')) {
			return string();
		}
		if (take('[')) {
			return elements(']', (table) -> table.rawset(table.rawlen() + 1, value(depth + 1)));
		}
		if (take('{')) {
			return elements('}', (table) -> {
				expect(take('"'), "object key string");
				LuaValue key = string();
				expect(take(':'), "colon");
				table.rawset(key, value(depth + 1));
			});
		}
		Matcher literal = from(LITERAL);
		expect(literal.lookingAt(), "value");
		this.at = literal.end();
		return switch (literal.group()) {
			case "true" -> LuaValue.TRUE;
			case "false" -> LuaValue.FALSE;
			case "null" -> JsonLibrary.NULL;
			default -> LuaValue.valueOf(Double.parseDouble(literal.group()));
		};
	}

	private LuaValue elements(char closing, Consumer<LuaTable> element) {
		LuaTable table = new LuaTable();
		for (boolean first = true; !take(closing); first = false) {
			expect(first || take(','), "comma or end");
			element.accept(table);
		}
		return table;
	}

	private LuaValue string() {
		StringBuilder out = new StringBuilder();
		for (char next = next(); next != '"'; next = next()) {
			if (next != '\\') {
				out.append(next);
				continue;
			}
			char code = next();
			int escape = JsonLibrary.ESCAPES.indexOf(code);
			out.append((escape >= 0) ? String.valueOf(JsonLibrary.ESCAPED.charAt(escape)) : codeUnitsAsUtf8());
		}
		return Values.string(out.toString());
	}

	// A whole run at once, since a surrogate pair takes two escapes
	private String codeUnitsAsUtf8() {
		this.at -= 2;
		StringBuilder units = new StringBuilder();
		for (Matcher unit = from(CODE_UNIT); unit.lookingAt(); unit = from(CODE_UNIT)) {
			units.append((char) HexFormat.fromHexDigits(unit.group(1)));
			this.at = unit.end();
		}
		expect(!units.isEmpty(), "escape code");
		return new Bytes(units.toString().getBytes(StandardCharsets.UTF_8)).toString();
	}

	private Matcher from(Pattern pattern) {
		return pattern.matcher(this.text).region(this.at, this.text.length());
	}

	private char next() {
		expect(this.at < this.text.length(), "the end of the string");
		return this.text.charAt(this.at++);
	}

	private boolean take(char expected) {
		skipBlanks();
		boolean found = this.at < this.text.length() && this.text.charAt(this.at) == expected;
		this.at += found ? 1 : 0;
		return found;
	}

	private void skipBlanks() {
		while (this.at < this.text.length() && " \t\r\n".indexOf(this.text.charAt(this.at)) >= 0) {
			this.at++;
		}
	}

	private void expect(boolean condition, String what) {
		if (!condition) {
			throw new LuaError("Expected " + what + " but found invalid token at character " + (this.at + 1));
		}
	}

}
