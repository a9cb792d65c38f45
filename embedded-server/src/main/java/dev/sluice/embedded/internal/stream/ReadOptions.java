package dev.sluice.embedded.internal.stream;

import java.util.List;

import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.Dialect;

/**
 * The arguments of XREAD and XREADGROUP. A cap that was not given is the largest long,
 * and a time that was not given is -1.
 */
record ReadOptions(long count, long maxCount, long maxSize, long block, long claim, boolean noAck, int groupIndex,
		int firstKey, int streams) {

	static ReadOptions read(Call call, boolean grouped) {
		long count = 0;
		long maxCount = Long.MAX_VALUE;
		long maxSize = Long.MAX_VALUE;
		long block = -1;
		long claim = -1;
		boolean noAck = false;
		int groupIndex = 0;
		int index = 1;
		for (; !call.option(index).equals("STREAMS") || index + 1 == call.size(); index++) {
			String option = call.option(index);
			if (!isKnown(call, option, call.size() - index - 1)) {
				throw CommandException.syntax();
			}
			if (!grouped && List.of("GROUP", "NOACK", "CLAIM").contains(option)) {
				throw CommandException
					.err("The " + option + " option is only supported by XREADGROUP. You called XREAD instead.");
			}
			switch (option) {
				case "COUNT" -> count = call.integer(++index);
				case "MAXCOUNT" -> maxCount = positive(call, ++index, option);
				case "MAXSIZE" -> maxSize = positive(call, ++index, option);
				case "BLOCK" -> block = timeout(call, ++index);
				case "CLAIM" -> claim = minIdle(call, ++index);
				case "NOACK" -> noAck = true;
				default -> {
					groupIndex = index + 1;
					index += 2;
				}
			}
		}
		int words = call.size() - index - 1;
		if (words % 2 != 0) {
			String last = grouped ? " or '>'" : call.dialect().since(8, 0) ? ", '+', or '$'" : " or '$'";
			throw CommandException.err("Unbalanced '" + call.command().name()
					+ "' list of streams: for each stream key an ID" + last + " must be specified.");
		}
		if (grouped && groupIndex == 0) {
			throw CommandException.err("Missing GROUP option for XREADGROUP");
		}
		if (maxCount < count) {
			throw CommandException.err("MAXCOUNT must be greater than or equal to COUNT");
		}
		return new ReadOptions((count > 0) ? count : Long.MAX_VALUE, maxCount, maxSize, block, claim, noAck, groupIndex,
				index + 1, words / 2);
	}

	private static boolean isKnown(Call call, String option, int following) {
		return switch (option) {
			case "NOACK" -> true;
			case "COUNT", "BLOCK" -> following >= 1;
			case "GROUP" -> following >= 2;
			case "CLAIM" -> following >= 1 && call.dialect().since(8, 4);
			case "MAXCOUNT", "MAXSIZE" -> following >= 1 && call.dialect().since(8, 10);
			default -> false;
		};
	}

	private static long timeout(Call call, int index) {
		if (call.isFromScript() && call.dialect() == Dialect.REDIS_7_2) {
			throw CommandException.err(call.text(0) + " command is not allowed with BLOCK option from scripts");
		}
		return call.timeoutMillis(index);
	}

	private static long positive(Call call, int index, String option) {
		long value = call.integer(index);
		if (value <= 0) {
			throw CommandException.err(option + " must be a positive integer");
		}
		return value;
	}

	private static long minIdle(Call call, int index) {
		long value = call.integer(index, "min-idle-time is not an integer or out of range");
		if (value < 0) {
			throw CommandException.err("min-idle-time must be a positive integer");
		}
		return value;
	}

	int keyIndex(int stream) {
		return this.firstKey + stream;
	}

	int idIndex(int stream) {
		return this.firstKey + this.streams + stream;
	}

	List<Bytes> keys(Call call) {
		return call.bytes(this.firstKey, this.firstKey + this.streams);
	}

}
