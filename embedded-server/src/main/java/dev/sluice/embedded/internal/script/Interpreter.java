package dev.sluice.embedded.internal.script;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;

import dev.sluice.embedded.internal.data.Sha1;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.Dialect;
import dev.sluice.embedded.internal.engine.Setting;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaClosure;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** One server's Lua: the globals that scripts see, and the {@code redis} library. */
final class Interpreter {

	/** The most that a script may allocate. It holds what its commands reply. */
	private static final long MAX_ALLOCATION = Runtime.getRuntime().maxMemory() / 4;

	/**
	 * LuaJ has one metatable for all strings in the JVM, so it looks up who is running.
	 */
	private static final ThreadLocal<LuaValue> stringLibrary = ThreadLocal.withInitial(Interpreter::foreignStrings);

	/** What the application's own uses of LuaJ, on other threads, go on seeing. */
	private static LuaValue foreignMetatable = LuaValue.NIL;

	private static final LuaValue STRING_METATABLE = new ReadOnlyTable(
			Values.table("__index", Values.function((in) -> stringLibrary.get().get(in.arg(2)))), null);

	private final Supervisor supervisor = new Supervisor();

	/** LuaJ finds the supervisor through the globals that a closure is created with. */
	private final Globals hooks = new Globals();

	private final ReadOnlyTable globals;

	private @Nullable ScriptRun current;

	Interpreter(Dialect dialect) {
		LuaTable names = new LuaTable();
		new StandardLibrary(this.supervisor).install(names);
		new MathLibrary().install(names);
		names.set("cjson", new JsonLibrary(this.supervisor).create());
		names.set("redis", redis(dialect));
		if (dialect.isValkey()) {
			names.set("server", names.get("redis"));
		}
		this.globals = new ReadOnlyTable(names, new ReadOnlyTable(Values.table("__index", Values.function((in) -> {
			throw new LuaError("Script attempted to access nonexistent global variable '" + in.arg(2) + "'");
		})), null));
		this.globals.replace("_G", this.globals);
		this.hooks.debuglib = this.supervisor;
		this.hooks.setmetatable(Values.table("__index", this.globals));
		this.hooks.getmetatable().set("__newindex", this.globals);
		serveStringMethods(names.get("string"));
	}

	private static synchronized void serveStringMethods(LuaValue library) {
		stringLibrary.set(library);
		if (!STRING_METATABLE.equals(LuaString.s_metatable)) {
			foreignMetatable = LuaString.s_metatable;
			LuaString.s_metatable = STRING_METATABLE;
		}
	}

	private static synchronized LuaValue foreignStrings() {
		return foreignMetatable.get("__index");
	}

	void run(ScriptRun run, int keys) {
		Call call = run.call();
		int database = call.session().database();
		this.current = run;
		this.globals.replace("KEYS", list(call, 3, 3 + keys));
		this.globals.replace("ARGV", list(call, 3 + keys, call.size()));
		this.supervisor.start(call.engine().configuration().get(Setting.BUSY_REPLY_THRESHOLD), MAX_ALLOCATION);
		try {
			LuaValue result = new LuaClosure(run.script().prototype(), this.hooks).call();
			new LuaToReply(call.reply(), run.isResp3()).write(result, 0);
		}
		catch (LuaError ex) {
			throw failure(run, ScriptError.of(ex));
		}
		catch (Supervisor.Abort | StackOverflowError ex) {
			throw CommandException.err(Objects.requireNonNullElse(ex.getMessage(), "stack overflow"));
		}
		finally {
			run.end();
			call.session().select(database);
			this.current = null;
			this.globals.replace("KEYS", LuaValue.FALSE);
			this.globals.replace("ARGV", LuaValue.FALSE);
		}
	}

	private static CommandException failure(ScriptRun run, ScriptError error) {
		LuaValue value = error.value();
		String text = "ERR " + (value.isstring() ? Values.text(value) : value.tojstring());
		if (value.istable()) {
			text = value.rawget("err").isstring() ? Values.text(value.rawget("err")) : "ERR unknown error";
		}
		return new CommandException(
				text + " script: " + (run.call().dialect().isValkey() ? "" : run.script().sha() + ", ") + "on @"
						+ Script.CHUNK_NAME + ":" + error.line() + ".");
	}

	private static LuaValue list(Call call, int from, int to) {
		LuaTable list = new LuaTable(to - from, 0);
		for (int i = from; i < to; i++) {
			list.rawset(i - from + 1, LuaString.valueUsing(call.raw(i)));
		}
		return list;
	}

	private LuaValue redis(Dialect dialect) {
		LuaTable redis = new LuaTable();
		redis.set("call", Values.function((in) -> command(in, true)));
		redis.set("pcall", Values.function((in) -> command(in, false)));
		redis.set("sha1hex", Values.function((in) -> LuaValue.valueOf(Sha1.hex(Values.bytes(in.arg1())))));
		redis.set("status_reply", Values.function((in) -> Values.table("ok", in.checkstring(1))));
		redis.set("error_reply", Values.function((in) -> {
			String text = Values.text(in.arg1()).replaceFirst("^-", "");
			return Values.table("err", Values.string(text.contains(" ") ? text : "ERR " + text));
		}));
		redis.set("setresp", Values.function((in) -> {
			if (in.checkint(1) != 2 && in.checkint(1) != 3) {
				throw new ScriptError(Values.string("RESP version must be 2 or 3."), this.supervisor.line(1));
			}
			Objects.requireNonNull(this.current).useResp3(in.checkint(1) == 3);
			return LuaValue.NONE;
		}));
		// There is one user with every right, no replica, and no log for a script's text
		redis.set("acl_check_cmd", Values.function((in) -> LuaValue.TRUE));
		redis.set("replicate_commands", Values.function((in) -> LuaValue.TRUE));
		redis.set("set_repl", Values.function((in) -> LuaValue.NONE));
		redis.set("log", Values.function((in) -> LuaValue.NONE));
		Map.of("LOG_DEBUG", 0, "LOG_VERBOSE", 1, "LOG_NOTICE", 2, "LOG_WARNING", 3, "REPL_NONE", 0, "REPL_AOF", 1,
				"REPL_SLAVE", 2, "REPL_REPLICA", 2, "REPL_ALL", 3)
			.forEach((name, value) -> redis.set(name, value.intValue()));
		redis.set("REDIS_VERSION", dialect.redisVersion());
		redis.set("REDIS_VERSION_NUM",
				Arrays.stream(dialect.redisVersion().split("\\."))
					.mapToInt(Integer::parseInt)
					.reduce(0, (number, part) -> number << 8 | part));
		return new ReadOnlyTable(redis, null);
	}

	private LuaValue command(Varargs arguments, boolean raises) {
		this.supervisor.checkTime();
		LuaValue reply = Objects.requireNonNull(this.current).execute(arguments, this.supervisor::allocate);
		if (raises && reply.istable() && !reply.rawget("err").isnil()) {
			throw new ScriptError(reply, this.supervisor.line(1));
		}
		return reply;
	}

}
