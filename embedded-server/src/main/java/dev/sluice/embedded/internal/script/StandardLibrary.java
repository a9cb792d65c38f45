package dev.sluice.embedded.internal.script;

import java.util.Arrays;
import java.util.StringJoiner;
import java.util.function.BiPredicate;

import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.BaseLib;
import org.luaj.vm2.lib.StringLib;
import org.luaj.vm2.lib.TableLib;

/**
 * Lua 5.1's base, string and table libraries: LuaJ's functions where they are right and
 * harmless, and replacements for the rest. Only what is named here can be reached.
 */
final class StandardLibrary {

	private static final int MAX_UNPACKED = 7999;

	private final Supervisor supervisor;

	private final Globals luaj = new Globals();

	StandardLibrary(Supervisor supervisor) {
		this.supervisor = supervisor;
		this.luaj.set("package", Values.table("loaded", new LuaTable()));
		this.luaj.load(new BaseLib());
		this.luaj.load(new TableLib());
		this.luaj.load(new StringLib());
	}

	void install(LuaTable globals) {
		copy(this.luaj, globals, "getmetatable", "ipairs", "next", "pairs", "rawequal", "rawget", "rawset", "select",
				"setmetatable", "type");
		globals.set("_VERSION", "Lua 5.1");
		globals.set("assert", Values.function(this::check));
		globals.set("error", Values.function(this::error));
		globals.set("pcall", Values.function((in) -> protect(in.checkvalue(1), in.subargs(2), LuaValue.NIL)));
		globals.set("xpcall", Values.function((in) -> protect(in.checkvalue(1), LuaValue.NONE, in.checkvalue(2))));
		globals.set("unpack", Values.function(this::unpack));
		globals.set("tostring", Values.function((in) -> (in.arg1().type() == LuaValue.TNUMBER)
				? Values.checkString(in.arg1()) : this.luaj.get("tostring").invoke(in)));
		globals.set("tonumber", Values.function((in) -> (in.optint(2, 10) == 10) ? Values.toNumber(in.checkvalue(1))
				: this.luaj.get("tonumber").invoke(in)));
		globals.set("string", new StringLibrary(this.supervisor).create(this.luaj.get("string")));
		globals.set("table", tables());
	}

	private Varargs check(Varargs in) {
		if (!in.checkvalue(1).toboolean()) {
			throw ScriptError.at(this.supervisor.line(1), in.isnil(2) ? "assertion failed!" : Values.text(in.arg(2)));
		}
		return in;
	}

	private Varargs error(Varargs in) {
		int level = in.optint(2, 1);
		if (in.isstring(1) && level > 0) {
			throw ScriptError.at(this.supervisor.line(level), Values.text(in.arg1()));
		}
		throw new ScriptError(in.arg1(), this.supervisor.line(1));
	}

	private Varargs protect(LuaValue function, Varargs arguments, LuaValue handler) {
		try {
			return LuaValue.varargsOf(LuaValue.TRUE, function.invoke(arguments));
		}
		catch (LuaError ex) {
			LuaValue error = ScriptError.of(ex).value();
			if (!handler.isnil()) {
				return LuaValue.varargsOf(LuaValue.FALSE, handler.call(error));
			}
			// Redis hands a script the text of a command's error, not the table
			boolean fromCommand = error.istable() && error.rawget("err").isstring();
			return LuaValue.varargsOf(LuaValue.FALSE, fromCommand ? error.rawget("err") : error);
		}
	}

	private Varargs unpack(Varargs in) {
		LuaTable table = in.checktable(1);
		int from = in.optint(2, 1);
		long count = Math.max(0, (long) in.optint(3, table.rawlen()) - from + 1);
		if (count > MAX_UNPACKED) {
			throw new LuaError("too many results to unpack");
		}
		LuaValue[] values = new LuaValue[(int) count];
		Arrays.setAll(values, (i) -> table.rawget(from + i));
		return LuaValue.varargsOf(values);
	}

	private LuaValue tables() {
		LuaTable table = new LuaTable();
		copy(this.luaj.get("table"), table, "remove");
		table.set("sort", Values.function(this::sort));
		LuaValue insert = this.luaj.get("table").get("insert");
		table.set("insert", Values.function((in) -> {
			this.supervisor.allocate(24);
			return insert.invoke(in);
		}));
		table.set("getn", Values.function((in) -> LuaValue.valueOf(in.checktable(1).rawlen())));
		table.set("maxn",
				Values.function((in) -> LuaValue.valueOf(Arrays.stream(in.checktable(1).keys())
					.filter((key) -> key.type() == LuaValue.TNUMBER)
					.mapToDouble(LuaValue::todouble)
					.reduce(0, Math::max))));
		table.set("concat", Values.function(this::concat));
		return new ReadOnlyTable(table, null);
	}

	// LuaJ's sort misses the elements that are not in the table's array part
	private Varargs sort(Varargs in) {
		LuaTable table = in.checktable(1);
		LuaValue[] values = new LuaValue[table.rawlen()];
		Arrays.setAll(values, (i) -> table.rawget(i + 1));
		BiPredicate<LuaValue, LuaValue> less = in.isnil(2) ? LuaValue::lt_b
				: (a, b) -> in.arg(2).call(a, b).toboolean();
		this.supervisor.checkTime();
		Arrays.sort(values, (a, b) -> less.test(a, b) ? -1 : less.test(b, a) ? 1 : 0);
		for (int i = 0; i < values.length; i++) {
			table.rawset(i + 1, values[i]);
		}
		return LuaValue.NONE;
	}

	private Varargs concat(Varargs in) {
		LuaTable table = in.checktable(1);
		String separator = in.isnil(2) ? "" : Values.text(in.arg(2));
		StringJoiner joined = new StringJoiner(separator);
		int last = in.optint(4, table.rawlen());
		for (int i = in.optint(3, 1); i <= last; i++) {
			LuaValue element = table.rawget(i);
			if (!element.isstring()) {
				throw new LuaError(
						"invalid value (" + element.typename() + ") at index " + i + " in table for 'concat'");
			}
			String text = Values.text(element);
			this.supervisor.allocate((long) text.length() + separator.length());
			joined.add(text);
		}
		return Values.string(joined.toString());
	}

	private static void copy(LuaValue from, LuaTable to, String... names) {
		for (String name : names) {
			to.set(name, from.get(name));
		}
	}

}
