package dev.sluice.embedded.internal.command;

import java.util.List;
import java.util.stream.IntStream;

import dev.sluice.embedded.internal.data.StringValue;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.CommandTable;
import dev.sluice.embedded.internal.engine.Dialect;
import dev.sluice.embedded.internal.protocol.RequestDecoder;

/** Strings read as rows of bits, the highest bit of each byte first. */
final class BitCommands {

	private BitCommands() {
	}

	static void register(CommandTable table) {
		table.read("getbit", 3, (call) -> call.reply().flag(isSet(offset(call), StringCommands.orEmpty(call))));
		table.grow("setbit", 4, BitCommands::setbit);
		table.read("bitcount", -2, BitCommands::bitcount);
	}

	private static int offset(Call call) {
		String error = "bit offset is not an integer or out of range";
		long offset = call.atLeast(2, 0, error);
		if (offset / 8 >= RequestDecoder.MAX_REQUEST_BYTES) {
			throw CommandException.err(error);
		}
		return (int) offset;
	}

	private static boolean isSet(int offset, StringValue value) {
		return (value.byteAt(offset / 8) & (0x80 >> (offset % 8))) != 0;
	}

	private static void setbit(Call call) {
		int offset = offset(call);
		if (!List.of("0", "1").contains(call.text(3))) {
			throw CommandException.err("bit is not an integer or out of range");
		}
		StringValue value = call.findOrCreate(1, StringValue.class, () -> new StringValue(new byte[0]));
		boolean wasSet = isSet(offset, value);
		int flip = (wasSet != call.text(3).equals("1")) ? 0x80 >> (offset % 8) : 0;
		if (flip != 0 || offset / 8 >= value.length()) {
			value.write(offset / 8, new byte[] { (byte) (value.byteAt(offset / 8) ^ flip) });
			call.changed(1);
		}
		call.reply().flag(wasSet);
	}

	private static void bitcount(Call call) {
		if (call.dialect() == Dialect.REDIS_7_2 && call.find(1, StringValue.class) == null) {
			call.reply().integer(0);
			return;
		}
		boolean openEnded = call.size() == 3 && call.dialect().isValkey();
		if ((call.size() == 3 && !openEnded) || call.size() > 5) {
			throw CommandException.syntax();
		}
		long start = (call.size() > 2) ? call.integer(2) : 0;
		if (call.size() > 3 && !call.dialect().isValkey()) {
			long end = call.integer(3);
			// Redis 7.2 answers such a range before it reads the unit
			if (call.dialect() == Dialect.REDIS_7_2 && end < start && start < 0) {
				call.reply().integer(0);
				return;
			}
		}
		int bitsPerUnit = (call.size() == 5 && call.either(4, "BIT", "BYTE")) ? 1 : 8;
		long stop = (call.size() > 3) ? call.integer(3) : -1;
		StringValue value = StringCommands.orEmpty(call);
		IndexRange range = IndexRange.inString(start, stop, value.length() * 8 / bitsPerUnit);
		call.reply()
			.integer(IntStream.range(range.from() * bitsPerUnit, range.to() * bitsPerUnit)
				.filter((bit) -> isSet(bit, value))
				.count());
	}

}
