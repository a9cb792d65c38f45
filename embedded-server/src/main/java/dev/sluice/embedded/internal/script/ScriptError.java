package dev.sluice.embedded.internal.script;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaValue;

/** An error raised by a script or for it, with the Lua value that it carries. */
final class ScriptError extends LuaError {

	private static final Pattern LUAJ_POSITION = Pattern.compile("^@?" + Script.CHUNK_NAME + ":(\\d+):? ");

	private final LuaValue value;

	private final int line;

	ScriptError(LuaValue value, int line) {
		super("script error");
		this.value = value;
		this.line = line;
	}

	/** An error whose message starts with the line, as those of Lua's runtime do. */
	static ScriptError at(int line, String message) {
		return new ScriptError(Values.string(Script.CHUNK_NAME + ":" + line + ": " + message), line);
	}

	/** Gives an error that LuaJ raised the form that Lua 5.1's have. */
	static ScriptError of(LuaError error) {
		if (error instanceof ScriptError own) {
			return own;
		}
		String message = String.valueOf(error.getMessage()).strip();
		int line = 1;
		// LuaJ adds a position for each function that is left, the innermost last
		for (Matcher position = LUAJ_POSITION.matcher(message); position.find(); position.reset(message)) {
			line = Integer.parseInt(position.group(1));
			message = message.substring(position.end());
		}
		return at(line, message);
	}

	LuaValue value() {
		return this.value;
	}

	int line() {
		return this.line;
	}

	@Override
	public synchronized Throwable fillInStackTrace() {
		return this;
	}

}
