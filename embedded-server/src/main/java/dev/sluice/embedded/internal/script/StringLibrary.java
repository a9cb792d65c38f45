package dev.sluice.embedded.internal.script;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua 5.1's {@code string}, on bytes. */
final class StringLibrary {

	private final Supervisor supervisor;

	StringLibrary(Supervisor supervisor) {
		this.supervisor = supervisor;
	}

	/** Takes from LuaJ's library the functions that need no replacement. */
	LuaValue create(LuaValue luaj) {
		LuaTable string = new LuaTable();
		for (String name : List.of("byte", "len", "sub", "reverse")) {
			LuaValue function = luaj.get(name);
			string.set(name, Values.function((in) -> {
				Varargs out = function.invoke(LuaValue.varargsOf(Values.checkString(in.arg1()), in.subargs(2)));
				this.supervisor.allocate((out.arg1().type() == LuaValue.TSTRING) ? out.arg1().length() : out.narg());
				return out;
			}));
		}
		string.set("char", luaj.get("char"));
		string.set("lower", Values.function((in) -> changeCase(in, 'A', 'a')));
		string.set("upper", Values.function((in) -> changeCase(in, 'a', 'A')));
		string.set("format", Values.function((in) -> Values.string(Printf.format(in, this.supervisor::allocate))));
		string.set("rep", Values.function(this::rep));
		string.set("find", Values.function((in) -> find(in, true)));
		string.set("match", Values.function((in) -> find(in, false)));
		string.set("gmatch", Values.function(this::gmatch));
		string.set("gsub", Values.function(this::gsub));
		return new ReadOnlyTable(string, null);
	}

	private Varargs changeCase(Varargs in, char from, char to) {
		byte[] bytes = Values.bytes(in.arg1());
		this.supervisor.allocate(bytes.length);
		for (int i = 0; i < bytes.length; i++) {
			bytes[i] = (bytes[i] >= from && bytes[i] < from + 26) ? (byte) (bytes[i] - from + to) : bytes[i];
		}
		return LuaString.valueUsing(bytes);
	}

	private Varargs rep(Varargs in) {
		String text = Values.text(in.arg1());
		int times = (int) Math.max(0, in.checkdouble(2));
		this.supervisor.allocate((long) text.length() * times);
		return Values.string(text.repeat(times));
	}

	private Varargs find(Varargs in, boolean positions) {
		LuaString subject = Values.checkString(in.arg1());
		String pattern = Values.text(in.arg(2));
		if (positions && in.arg(4).toboolean()) {
			pattern = pattern.replaceAll("\\W", "%$0");
		}
		int init = in.optint(3, 1);
		int first = Math.max(0, Math.min(subject.length(), (init < 0) ? subject.length() + init : init - 1));
		boolean anchored = pattern.startsWith("^");
		PatternMatch match = new PatternMatch(this.supervisor, subject, pattern.substring(anchored ? 1 : 0));
		for (int start = first; start <= (anchored ? first : subject.length()); start++) {
			int end = match.at(start);
			if (end != PatternMatch.FAILED) {
				return positions
						? LuaValue.varargsOf(LuaValue.valueOf(start + 1), LuaValue.valueOf(end),
								(match.captureCount() > 0) ? match.captures(start, end) : LuaValue.NONE)
						: match.captures(start, end);
			}
		}
		return LuaValue.NIL;
	}

	private Varargs gmatch(Varargs in) {
		LuaString subject = Values.checkString(in.arg1());
		PatternMatch match = new PatternMatch(this.supervisor, subject, Values.text(in.arg(2)));
		AtomicInteger next = new AtomicInteger();
		return Values.function((ignored) -> {
			for (int start = next.get(); start <= subject.length(); start++) {
				int end = match.at(start);
				if (end != PatternMatch.FAILED) {
					next.set(Math.max(end, start + 1));
					return match.captures(start, end);
				}
			}
			return LuaValue.NIL;
		});
	}

	private Varargs gsub(Varargs in) {
		String subject = Values.text(in.arg1());
		String pattern = Values.text(in.arg(2));
		boolean anchored = pattern.startsWith("^");
		PatternMatch match = new PatternMatch(this.supervisor, Values.checkString(in.arg1()),
				pattern.substring(anchored ? 1 : 0));
		int limit = in.optint(4, Integer.MAX_VALUE);
		this.supervisor.allocate(subject.length());
		StringBuilder out = new StringBuilder();
		int copied = 0;
		int count = 0;
		int start = 0;
		while (count < limit && start <= (anchored ? 0 : subject.length())) {
			int end = match.at(start);
			if (end != PatternMatch.FAILED) {
				out.append(subject, copied, start);
				replace(out, in.arg(3), match, subject.substring(start, end), start);
				copied = end;
				count++;
			}
			start = Math.max(end, start + 1);
		}
		out.append(subject, copied, subject.length());
		return LuaValue.varargsOf(Values.string(out.toString()), LuaValue.valueOf(count));
	}

	private void replace(StringBuilder out, LuaValue replacement, PatternMatch match, String whole, int start) {
		int end = start + whole.length();
		if (!replacement.isstring()) {
			LuaValue value = replacement.istable() ? replacement.get(match.capture(0, start, end))
					: replacement.checkfunction().invoke(match.captures(start, end)).arg1();
			append(out, value.toboolean() ? Values.text(value) : whole);
			return;
		}
		String template = Values.text(replacement);
		for (int i = 0; i < template.length(); i++) {
			boolean escaped = template.charAt(i) == '%' && i + 1 < template.length();
			char next = template.charAt(escaped ? ++i : i);
			if (escaped && next >= '0' && next <= '9') {
				append(out, (next == '0') ? whole : Values.text(match.capture(next - '1', start, end)));
			}
			else {
				append(out, String.valueOf(next));
			}
		}
	}

	private void append(StringBuilder out, String text) {
		this.supervisor.allocate(text.length());
		out.append(text);
	}

}
