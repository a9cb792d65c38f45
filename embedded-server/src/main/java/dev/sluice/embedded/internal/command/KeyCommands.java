package dev.sluice.embedded.internal.command;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.data.Database;
import dev.sluice.embedded.internal.data.Glob;
import dev.sluice.embedded.internal.data.ScanMap;
import dev.sluice.embedded.internal.data.Snapshot;
import dev.sluice.embedded.internal.data.Value;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.Command.Flag;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.CommandTable;
import dev.sluice.embedded.internal.engine.Engine;

/** The commands that work on keys of any type. */
final class KeyCommands {

	private KeyCommands() {
	}

	static void register(CommandTable table) {
		table.write("del", -2, (call) -> count(call, call.db()::remove)).keys(1, -1, 1);
		table.write("unlink", -2, (call) -> count(call, call.db()::remove)).keys(1, -1, 1);
		table.read("exists", -2, (call) -> count(call, (key) -> call.db().get(key) != null)).keys(1, -1, 1);
		table.read("touch", -2, (call) -> count(call, (key) -> call.db().get(key) != null)).keys(1, -1, 1);
		table.read("type", 2, KeyCommands::type);
		table.add("keys", 2, KeyCommands::keys).with(Flag.READONLY);
		table.add("scan", -2, (call) -> new Scan(call, 1).reply(call.db().keys(), null)).with(Flag.READONLY);
		table.add("randomkey", 1, KeyCommands::randomKey).with(Flag.READONLY);
		table.write("rename", 3, (call) -> {
			rename(call, true);
			call.reply().ok();
		}).keys(1, 2, 1);
		table.write("renamenx", 3, (call) -> call.reply().flag(rename(call, false))).keys(1, 2, 1);
		table.grow("copy", -3, KeyCommands::copy).keys(1, 2, 1);
		table.write("move", 3, KeyCommands::move);
		table.read("dump", 2, KeyCommands::dump);
		table.grow("restore", -4, KeyCommands::restore);
	}

	static int databaseNumber(Call call, int index) {
		long number = call.integer(index);
		if (number != (int) number) {
			throw CommandException.err("value is out of range, value must between -2147483648 and 2147483647");
		}
		if (number < 0 || number >= Engine.DATABASES) {
			throw CommandException.err("DB index is out of range");
		}
		return (int) number;
	}

	private static void count(Call call, Predicate<Bytes> action) {
		int count = 0;
		for (Bytes key : call.bytes(1, call.size())) {
			count += action.test(key) ? 1 : 0;
		}
		call.reply().integer(count);
	}

	private static void type(Call call) {
		Value value = call.find(1, Value.class);
		call.reply().status((value != null) ? value.type() : "none");
	}

	private static void keys(Call call) {
		List<Bytes> keys = call.db().keys().keys();
		keys.removeIf((key) -> !Glob.matches(call.raw(1), key.array()));
		Replies.array(call.reply(), keys);
	}

	private static void randomKey(Call call) {
		ScanMap<?> keys = call.db().keys();
		call.reply().bulk((keys.size() > 0) ? keys.randomKey().array() : null);
	}

	private static boolean rename(Call call, boolean replace) {
		Value value = call.find(1, Value.class);
		if (value == null) {
			throw CommandException.noSuchKey();
		}
		if (call.bytes(1).equals(call.bytes(2)) || (!replace && call.find(2, Value.class) != null)) {
			return false;
		}
		call.db().put(call.bytes(2), value, call.db().expiresAt(call.bytes(1)));
		return call.db().remove(call.bytes(1));
	}

	private static void copy(Call call) {
		int database = call.session().database();
		boolean replace = false;
		for (int i = 3; i < call.size(); i++) {
			switch (call.option(i)) {
				case "REPLACE" -> replace = true;
				case "DB" -> database = databaseNumber(call, ++i);
				default -> throw CommandException.syntax();
			}
		}
		Database target = target(call, database, call.bytes(2));
		Value value = call.find(1, Value.class);
		boolean copies = value != null && (replace || target.get(call.bytes(2)) == null);
		if (value != null && copies) {
			target.put(call.bytes(2), Objects.requireNonNull(Snapshot.read(Snapshot.write(value))),
					call.db().expiresAt(call.bytes(1)));
		}
		call.reply().flag(copies);
	}

	private static void move(Call call) {
		Bytes key = call.bytes(1);
		Database target = target(call, databaseNumber(call, 2), key);
		Value value = call.db().get(key);
		if (value == null || target.get(key) != null) {
			call.reply().flag(false);
			return;
		}
		target.put(key, value, call.db().expiresAt(key));
		call.reply().flag(call.db().remove(key));
	}

	private static Database target(Call call, int database, Bytes key) {
		if (database == call.session().database() && key.equals(call.bytes(1))) {
			throw CommandException.err("source and destination objects are the same");
		}
		return call.engine().database(database);
	}

	private static void dump(Call call) {
		Value value = call.find(1, Value.class);
		call.reply().bulk((value != null) ? Snapshot.write(value) : null);
	}

	private static void restore(Call call) {
		boolean replace = false;
		boolean absolute = false;
		for (int i = 4; i < call.size(); i++) {
			switch (call.option(i)) {
				case "REPLACE" -> replace = true;
				case "ABSTTL" -> absolute = true;
				// These two feed eviction, and this server never evicts
				case "IDLETIME", "FREQ" -> call.count(++i);
				default -> throw CommandException.syntax();
			}
		}
		if (!replace && call.find(1, Value.class) != null) {
			throw new CommandException("BUSYKEY Target key name already exists.");
		}
		long ttl = call.integer(2);
		if (ttl < 0) {
			throw CommandException.err("Invalid TTL value, must be >= 0");
		}
		Value value = Snapshot.read(call.raw(3));
		if (value == null) {
			throw CommandException.err("DUMP payload version or checksum are wrong");
		}
		call.db().put(call.bytes(1), value, (ttl == 0) ? Database.NEVER : absolute ? ttl : call.now() + ttl);
		call.reply().ok();
	}

}
