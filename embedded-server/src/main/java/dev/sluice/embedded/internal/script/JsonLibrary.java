package dev.sluice.embedded.internal.script;

import java.util.Arrays;
import java.util.HexFormat;

import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** The {@code cjson} library: {@code encode}, {@code decode} and {@code null}. */
final class JsonLibrary {

	static final LuaValue NULL = LuaValue.userdataOf("null");

	static final int MAX_DEPTH = 1000;

	static final String ESCAPED = "\"\\/\b\f\n\r\t";

	static final String ESCAPES = "\"\\/bfnrt";

	private final Supervisor supervisor;

	JsonLibrary(Supervisor supervisor) {
		this.supervisor = supervisor;
	}

	LuaValue create() {
		LuaTable json = Values.table("null", NULL);
		json.set("encode",
				Values.function((in) -> Values.string(write(new StringBuilder(), in.checkvalue(1), 1).toString())));
		json.set("decode",
				Values.function((in) -> new JsonReader(this.supervisor, Values.text(in.arg1())).readDocument()));
		return new ReadOnlyTable(json, null);
	}

	private StringBuilder write(StringBuilder out, LuaValue value, int depth) {
		this.supervisor.allocate(8);
		if (value.isnil() || value.raweq(NULL)) {
			return out.append("null");
		}
		if (value.type() == LuaValue.TNUMBER && !Double.isFinite(value.todouble())) {
			throw new LuaError("Cannot serialise number: must not be NaN or Inf");
		}
		return switch (value.type()) {
			case LuaValue.TBOOLEAN -> out.append(value.toboolean());
			case LuaValue.TNUMBER -> out.append(Values.text(value));
			case LuaValue.TSTRING -> quote(out, Values.text(value));
			case LuaValue.TTABLE -> table(out, value.checktable(), depth);
			default -> throw new LuaError("Cannot serialise " + value.typename() + ": type not supported");
		};
	}

	private StringBuilder table(StringBuilder out, LuaTable table, int depth) {
		if (depth > MAX_DEPTH) {
			throw new LuaError("Cannot serialise, excessive nesting (" + depth + ")");
		}
		LuaValue[] keys = table.keys();
		if (keys.length > 0 && Arrays.stream(keys).allMatch((key) -> key.isinttype() && key.toint() > 0)) {
			int length = Arrays.stream(keys).mapToInt(LuaValue::toint).max().orElseThrow();
			if (length > Math.max(10, 2 * keys.length)) {
				throw new LuaError("Cannot serialise table: excessively sparse array");
			}
			for (int i = 1; i <= length; i++) {
				write(out.append((i == 1) ? '[' : ','), table.rawget(i), depth + 1);
			}
			return out.append(']');
		}
		out.append('{');
		for (int i = 0; i < keys.length; i++) {
			if (!keys[i].isstring()) {
				throw new LuaError("Cannot serialise " + keys[i].typename() + ": table key must be a number or string");
			}
			quote(out.append((i > 0) ? "," : ""), Values.text(keys[i]));
			write(out.append(':'), table.rawget(keys[i]), depth + 1);
		}
		return out.append('}');
	}

	private StringBuilder quote(StringBuilder out, String text) {
		this.supervisor.allocate(2L * text.length());
		out.append('"');
		text.chars().forEach((character) -> {
			int escape = ESCAPED.indexOf(character);
			if (escape >= 0) {
				out.append('\\').append(ESCAPES.charAt(escape));
			}
			else if (character < ' ' || character == 127) {
				out.append("\\u").append(HexFormat.of().toHexDigits((char) character));
			}
			else {
				out.append((char) character);
			}
		});
		return out.append('"');
	}

}
