package dev.sluice.embedded.internal.command;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.data.SetValue;
import dev.sluice.embedded.internal.data.Value;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.CommandTable;

/** The commands of sets. */
final class SetCommands {

	private SetCommands() {
	}

	static void register(CommandTable table) {
		table.grow("sadd", -3,
				(call) -> Replies.countChanges(call, call.findOrCreate(1, SetValue.class, SetValue::new)::add));
		table.write("srem", -3, (call) -> Replies.countChanges(call, set(call, 1)::remove));
		table.read("scard", 2, (call) -> call.reply().integer(set(call, 1).members().size()));
		table.read("smembers", 2, (call) -> Replies.set(call.reply(), set(call, 1).members().keys()));
		table.read("sismember", 3, (call) -> call.reply().flag(set(call, 1).contains(call.bytes(2))));
		table.read("smismember", -3, (call) -> {
			call.reply().array(call.size() - 2L);
			call.bytes(2, call.size()).forEach((member) -> call.reply().flag(set(call, 1).contains(member)));
		});
		table.write("smove", 4, SetCommands::smove).keys(1, 2, 1);
		table.write("spop", -2, SetCommands::spop);
		table.read("srandmember", -2, SetCommands::srandmember);
		table.read("sscan", -3, (call) -> new Scan(call, 2).reply(set(call, 1).members(), null));
		combining(table, "sunion", SetCommands::union);
		combining(table, "sinter", SetCommands::intersection);
		combining(table, "sdiff", SetCommands::difference);
	}

	private static void combining(CommandTable table, String name, Function<List<SetValue>, List<Bytes>> operation) {
		table.read(name, -2, (call) -> Replies.set(call.reply(), operation.apply(sets(call, 1)))).keys(1, -1, 1);
		table.grow(name + "store", -3, (call) -> {
			SetValue result = new SetValue();
			operation.apply(sets(call, 2)).forEach(result::add);
			call.store(1, result);
			call.reply().integer(result.members().size());
		}).keys(1, -1, 1);
	}

	private static SetValue set(Call call, int index) {
		return call.findOrEmpty(index, SetValue.class, SetValue::new);
	}

	private static List<SetValue> sets(Call call, int from) {
		return IntStream.range(from, call.size()).mapToObj((i) -> set(call, i)).toList();
	}

	private static List<Bytes> union(List<SetValue> sets) {
		return sets.stream().flatMap((set) -> set.members().keys().stream()).distinct().toList();
	}

	private static List<Bytes> intersection(List<SetValue> sets) {
		List<Bytes> members = Collections.min(sets, Comparator.comparingInt((set) -> set.members().size()))
			.members()
			.keys();
		sets.forEach((set) -> members.removeIf((member) -> !set.contains(member)));
		return members;
	}

	private static List<Bytes> difference(List<SetValue> sets) {
		List<Bytes> members = sets.get(0).members().keys();
		sets.subList(1, sets.size()).forEach((set) -> members.removeIf(set::contains));
		return members;
	}

	private static void smove(Call call) {
		if (call.find(1, Value.class) != null) {
			set(call, 2);
		}
		boolean present = set(call, 1).contains(call.bytes(3));
		if (present && !call.bytes(1).equals(call.bytes(2))) {
			set(call, 1).remove(call.bytes(3));
			call.changed(1);
			if (call.findOrCreate(2, SetValue.class, SetValue::new).add(call.bytes(3))) {
				call.changed(2);
			}
		}
		call.reply().flag(present);
	}

	private static void spop(Call call) {
		if (call.size() > 3) {
			throw CommandException.syntax();
		}
		long count = (call.size() == 3) ? call.count(2) : 1;
		SetValue set = set(call, 1);
		List<Bytes> popped = Sampling.some(set.members(), count);
		if (!popped.isEmpty()) {
			popped.forEach(set::remove);
			call.changed(1);
		}
		if (call.size() == 3) {
			Replies.set(call.reply(), popped);
		}
		else {
			call.reply().bulk(popped.isEmpty() ? null : popped.get(0).array());
		}
	}

	private static void srandmember(Call call) {
		if (call.size() > 3) {
			throw CommandException.syntax();
		}
		if (call.size() == 2) {
			call.reply().bulk(Sampling.one(set(call, 1).members()));
			return;
		}
		long count = Sampling.count(call, "");
		Replies.array(call.reply(), Sampling.some(set(call, 1).members(), count));
	}

}
