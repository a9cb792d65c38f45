package dev.sluice.embedded.internal.script;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

import dev.sluice.embedded.internal.data.Numbers;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.VarArgFunction;

/** Lua values to and from bytes and text, where text has one character for each byte. */
final class Values {

	private static final Pattern HEX = Pattern.compile("[+-]?0[xX]\\p{XDigit}+");

	private Values() {
	}

	static LuaString string(String text) {
		return LuaString.valueUsing(text.getBytes(StandardCharsets.ISO_8859_1));
	}

	static byte[] bytes(LuaValue value) {
		LuaString string = checkString(value);
		return Arrays.copyOfRange(string.m_bytes, string.m_offset, string.m_offset + string.m_length);
	}

	static String text(LuaValue value) {
		LuaString string = checkString(value);
		return new String(string.m_bytes, string.m_offset, string.m_length, StandardCharsets.ISO_8859_1);
	}

	/** A string, or a number as Lua 5.1 prints it. LuaJ would print it as a float. */
	static LuaString checkString(LuaValue value) {
		return (value.type() == LuaValue.TNUMBER) ? string(Printf.number(value.todouble())) : value.checkstring();
	}

	/** A number, or nil. LuaJ's own conversion overflows on long runs of digits. */
	static LuaValue toNumber(LuaValue value) {
		if (value.type() != LuaValue.TSTRING) {
			return value.tonumber();
		}
		String text = text(value).strip();
		double number = HEX.matcher(text).matches() ? Double.parseDouble(text + "p0") : Numbers.parseDouble(text);
		return Double.isNaN(number) ? LuaValue.NIL : LuaValue.valueOf(number);
	}

	static LuaTable table(String key, LuaValue value) {
		LuaTable table = new LuaTable();
		table.rawset(key, value);
		return table;
	}

	static void forEach(LuaValue table, BiConsumer<LuaValue, LuaValue> action) {
		for (Varargs pair = table.next(LuaValue.NIL); !pair.arg1().isnil(); pair = table.next(pair.arg1())) {
			action.accept(pair.arg1(), pair.arg(2));
		}
	}

	static LuaValue function(UnaryOperator<Varargs> body) {
		return new VarArgFunction() {

			@Override
			public Varargs invoke(Varargs arguments) {
				return body.apply(arguments);
			}

			@Override
			public String name() {
				return "builtin";
			}

		};
	}

}
