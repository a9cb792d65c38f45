package dev.sluice.embedded.internal.command;

import java.util.Arrays;
import java.util.List;

import dev.sluice.embedded.internal.command.ExpiryCommands.Unit;
import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.data.Database;
import dev.sluice.embedded.internal.data.StringValue;
import dev.sluice.embedded.internal.data.Value;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.CommandTable;
import dev.sluice.embedded.internal.engine.Dialect;
import dev.sluice.embedded.internal.protocol.RequestDecoder;
import org.jspecify.annotations.Nullable;

/** The commands of strings. */
final class StringCommands {

	private StringCommands() {
	}

	static void register(CommandTable table) {
		table.read("get", 2, (call) -> call.reply().bulk(get(call)));
		table.grow("set", -3, StringCommands::set);
		table.grow("setnx", 3, (call) -> call.reply().flag(setAll(call, true)));
		table.grow("setex", 4, (call) -> setExpiring(call, Unit.EX));
		table.grow("psetex", 4, (call) -> setExpiring(call, Unit.PX));
		table.grow("getset", 3, (call) -> {
			call.reply().bulk(get(call));
			setAll(call, false);
		});
		table.write("getdel", 2, (call) -> {
			call.reply().bulk(get(call));
			call.db().remove(call.bytes(1));
		});
		table.write("getex", -2, StringCommands::getex);
		table.read("mget", -2, StringCommands::mget).keys(1, -1, 1);
		table.grow("mset", -3, (call) -> {
			setAll(call, false);
			call.reply().ok();
		}).keys(1, -1, 2);
		table.grow("msetnx", -3, (call) -> call.reply().flag(setAll(call, true))).keys(1, -1, 2);
		table.grow("incr", 2, (call) -> increment(call, 1));
		table.grow("decr", 2, (call) -> increment(call, -1));
		table.grow("incrby", 3, (call) -> increment(call, call.integer(2)));
		table.grow("decrby", 3, StringCommands::decrby);
		table.grow("incrbyfloat", 3, (call) -> {
			byte[] sum = Counters.addDecimal(get(call), call, 2, "value is not a valid float");
			replace(call, sum);
			call.reply().bulk(sum);
		});
		table.read("strlen", 2, (call) -> call.reply().integer(orEmpty(call).length()));
		table.grow("append", 3, (call) -> write(call, orEmpty(call).length(), call.raw(2)));
		table.grow("setrange", 4, StringCommands::setrange);
		table.read("getrange", 4, StringCommands::getrange);
	}

	private static byte @Nullable [] get(Call call) {
		StringValue value = call.find(1, StringValue.class);
		return (value != null) ? value.bytes() : null;
	}

	static StringValue orEmpty(Call call) {
		return call.findOrEmpty(1, StringValue.class, () -> new StringValue(new byte[0]));
	}

	private static void replace(Call call, byte[] bytes) {
		call.db().put(call.bytes(1), new StringValue(bytes), call.db().expiresAt(call.bytes(1)));
	}

	private static void set(Call call) {
		Options options = Options.read(call, 3, "KEEPTTL");
		long expiresAt = options.expiry().equals("KEEPTTL") ? call.db().expiresAt(call.bytes(1)) : options.time(call);
		byte[] previous = options.get() ? get(call) : null;
		boolean applies = switch (options.condition()) {
			case "NX" -> call.find(1, Value.class) == null;
			case "XX" -> call.find(1, Value.class) != null;
			default -> true;
		} && switch (options.comparison()) {
			case "IFEQ" -> Arrays.equals(get(call), call.raw(options.comparandIndex()));
			case "IFNE" -> !Arrays.equals(get(call), call.raw(options.comparandIndex()));
			default -> true;
		};
		if (applies) {
			call.db().put(call.bytes(1), new StringValue(call.raw(2)), expiresAt);
		}
		if (applies && !options.get()) {
			call.reply().ok();
		}
		else {
			call.reply().bulk(previous);
		}
	}

	private static void setExpiring(Call call, Unit unit) {
		call.db().put(call.bytes(1), new StringValue(call.raw(3)), unit.read(call, 2));
		call.reply().ok();
	}

	private static boolean setAll(Call call, boolean onlyIfAbsent) {
		if (call.size() % 2 == 0) {
			throw CommandException.arity(call.command().name());
		}
		for (int i = 1; onlyIfAbsent && i < call.size(); i += 2) {
			if (call.find(i, Value.class) != null) {
				return false;
			}
		}
		for (int i = 1; i < call.size(); i += 2) {
			call.db().put(call.bytes(i), new StringValue(call.raw(i + 1)));
		}
		return true;
	}

	private static void getex(Call call) {
		Options options = Options.read(call, 2, "PERSIST");
		if (call.dialect().isValkey()) {
			// Valkey checks the time even for a key that is absent
			options.time(call);
		}
		byte[] value = get(call);
		if (value != null && options.expiry().equals("PERSIST")) {
			ExpiryCommands.persist(call);
		}
		else if (value != null && !options.expiry().isEmpty()) {
			ExpiryCommands.expireAt(call, options.time(call));
		}
		call.reply().bulk(value);
	}

	private static void mget(Call call) {
		call.reply().array(call.size() - 1L);
		for (int i = 1; i < call.size(); i++) {
			call.reply().bulk((call.find(i, Value.class) instanceof StringValue string) ? string.bytes() : null);
		}
	}

	private static void decrby(Call call) {
		if (call.integer(2) == Long.MIN_VALUE) {
			throw CommandException.err("decrement would overflow");
		}
		increment(call, -call.integer(2));
	}

	private static void increment(Call call, long increment) {
		long sum = Counters.add(get(call), increment, "value is not an integer or out of range");
		replace(call, Bytes.of(Long.toString(sum)).array());
		call.reply().integer(sum);
	}

	private static void setrange(Call call) {
		long offset = call.integer(2);
		if (offset < 0) {
			throw CommandException.err("offset is out of range");
		}
		int length = orEmpty(call).length();
		if (call.raw(3).length == 0) {
			call.reply().integer(length);
		}
		else {
			write(call, offset, call.raw(3));
		}
	}

	private static void write(Call call, long offset, byte[] bytes) {
		if (offset > RequestDecoder.MAX_REQUEST_BYTES - bytes.length) {
			throw CommandException.err("string exceeds maximum allowed size (proto-max-bulk-len)");
		}
		StringValue value = call.findOrCreate(1, StringValue.class, () -> new StringValue(new byte[0]));
		value.write((int) offset, bytes);
		call.changed(1);
		call.reply().integer(value.length());
	}

	private static void getrange(Call call) {
		long start = call.integer(2);
		long stop = call.integer(3);
		StringValue value = orEmpty(call);
		IndexRange range = IndexRange.inString(start, stop, value.length());
		call.reply().bulk(value.slice(range.from(), range.to()));
	}

	/** The options of SET and GETEX. One that was not given is empty. */
	private record Options(String condition, String comparison, int comparandIndex, boolean get, String expiry,
			int timeIndex) {

		static Options read(Call call, int from, String timeless) {
			boolean isSet = timeless.equals("KEEPTTL");
			boolean valkey = call.dialect().isValkey();
			String condition = "";
			String comparison = "";
			String expiry = "";
			boolean get = false;
			int comparandIndex = 0;
			int timeIndex = 0;
			for (int i = from; i < call.size(); i++) {
				String option = call.option(i);
				boolean hasValue = i + 1 < call.size();
				if (isSet && option.equals("GET")) {
					get = true;
				}
				else if (isSet && (option.equals("NX") || option.equals("XX")) && (!valkey || comparison.isEmpty())) {
					condition = exclusive(condition, option);
				}
				else if (isSet && hasValue && isComparison(call.dialect(), option)) {
					// Redis takes NX or XX after a comparison, but not before it
					if (!condition.isEmpty() || (valkey && !comparison.isEmpty())) {
						throw CommandException.syntax();
					}
					comparison = exclusive(comparison, option);
					comparandIndex = ++i;
				}
				else if (option.equals(timeless)) {
					expiry = exclusive(expiry, option);
				}
				else if (hasValue && List.of("EX", "PX", "EXAT", "PXAT").contains(option)) {
					expiry = exclusive(expiry, option);
					timeIndex = ++i;
				}
				else {
					throw CommandException.syntax();
				}
			}
			return new Options(condition, comparison, comparandIndex, get, expiry, timeIndex);
		}

		private static boolean isComparison(Dialect dialect, String option) {
			return option.equals("IFEQ") ? dialect.since(8, 4) || dialect.isValkey()
					: option.equals("IFNE") && dialect.since(8, 4);
		}

		private static String exclusive(String earlier, String option) {
			if (!earlier.isEmpty() && !earlier.equals(option)) {
				throw CommandException.syntax();
			}
			return option;
		}

		long time(Call call) {
			return (this.timeIndex > 0) ? Unit.valueOf(this.expiry).read(call, this.timeIndex) : Database.NEVER;
		}

	}

}
