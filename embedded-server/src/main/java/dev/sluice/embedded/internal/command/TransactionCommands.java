package dev.sluice.embedded.internal.command;

import java.util.List;

import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.Command.Flag;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.CommandTable;
import dev.sluice.embedded.internal.engine.Engine;
import dev.sluice.embedded.internal.engine.Transaction;

/** MULTI, EXEC, DISCARD, WATCH and UNWATCH. */
final class TransactionCommands {

	private TransactionCommands() {
	}

	static void register(CommandTable table) {
		table.add("multi", 1, TransactionCommands::multi).with(Flag.NOT_QUEUED, Flag.NOSCRIPT);
		table.add("exec", 1, TransactionCommands::exec).with(Flag.NOT_QUEUED, Flag.NOSCRIPT);
		table.add("discard", 1, TransactionCommands::discard).with(Flag.NOT_QUEUED, Flag.NOSCRIPT);
		table.add("watch", -2, TransactionCommands::watch).keys(1, -1, 1).with(Flag.NOT_QUEUED, Flag.NOSCRIPT);
		table.add("unwatch", 1, TransactionCommands::unwatch).with(Flag.NOSCRIPT);
	}

	private static void multi(Call call) {
		if (call.session().transaction().isOpen()) {
			throw CommandException.err("MULTI calls can not be nested");
		}
		call.session().transaction().begin();
		call.reply().ok();
	}

	private static void exec(Call call) {
		Transaction transaction = open(call);
		boolean aborted = transaction.isAborted();
		List<Call> queued = transaction.end();
		Engine engine = call.engine();
		engine.removeExpired();
		boolean undisturbed = engine.watches().release(call.session());
		if (aborted) {
			throw new CommandException("EXECABORT Transaction discarded because of previous errors.");
		}
		if (engine.isMemoryFull() && queued.stream().anyMatch((each) -> each.command().is(Flag.DENYOOM))) {
			throw CommandException.discarded(CommandException.outOfMemory());
		}
		if (!undisturbed) {
			call.reply().nilArray();
			return;
		}
		call.reply().array(queued.size());
		for (Call each : queued) {
			if (each.command().is(Flag.DENYOOM) && engine.isMemoryOverdrawn()) {
				call.reply().error(CommandException.outOfMemory().text());
			}
			else {
				engine.execute(each);
			}
		}
	}

	private static void discard(Call call) {
		open(call).end();
		unwatch(call);
	}

	private static Transaction open(Call call) {
		if (!call.session().transaction().isOpen()) {
			throw CommandException.err(call.option(0) + " without MULTI");
		}
		return call.session().transaction();
	}

	private static void watch(Call call) {
		if (call.session().transaction().isOpen()) {
			throw CommandException.err("WATCH inside MULTI is not allowed");
		}
		// A key that expired earlier must not count as a change later
		call.db().removeExpired();
		call.bytes(1, call.size()).forEach((key) -> call.engine().watches().watch(call.session(), key));
		call.reply().ok();
	}

	private static void unwatch(Call call) {
		call.engine().watches().release(call.session());
		call.reply().ok();
	}

}
