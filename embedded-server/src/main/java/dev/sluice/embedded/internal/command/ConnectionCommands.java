package dev.sluice.embedded.internal.command;

import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.Command.Flag;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.CommandTable;
import dev.sluice.embedded.internal.engine.Session;
import dev.sluice.embedded.internal.protocol.Reply;

/** The handshake, and the commands that concern only the caller's connection. */
final class ConnectionCommands {

	private ConnectionCommands() {
	}

	static void register(CommandTable table) {
		table.add("hello", -1, ConnectionCommands::hello).with(Flag.NO_AUTH, Flag.NOSCRIPT);
		table.add("auth", -2, ConnectionCommands::auth).with(Flag.NO_AUTH, Flag.NOSCRIPT);
		table.add("ping", -1, ConnectionCommands::ping).with(Flag.WHILE_SUBSCRIBED);
		table.add("echo", 2, (call) -> call.reply().bulk(call.raw(1)));
		table.add("select", 2, (call) -> {
			call.session().select(KeyCommands.databaseNumber(call, 1));
			call.reply().ok();
		});
		Flag[] always = { Flag.NO_AUTH, Flag.NOSCRIPT, Flag.WHILE_SUBSCRIBED, Flag.NOT_QUEUED };
		table.add("reset", 1, ConnectionCommands::reset).with(always);
		table.add("quit", -1, (call) -> {
			call.reply().ok();
			call.session().transport().close();
		}).with(always);
	}

	private static void hello(Call call) {
		long protocol = (call.size() > 1) ? call.integer(1, "Protocol version is not an integer or out of range")
				: (call.reply().isResp3() ? 3 : 2);
		if (protocol != 2 && protocol != 3) {
			throw new CommandException("NOPROTO unsupported protocol version");
		}
		String name = call.session().label("name");
		for (int i = 2; i < call.size(); i++) {
			if (call.option(i).equals("AUTH") && i + 2 < call.size()) {
				authenticate(call, call.text(i + 1), call.raw(i + 2));
				i += 2;
			}
			else if (call.option(i).equals("SETNAME") && i + 1 < call.size()) {
				name = ClientCommands.label(call, ++i, "Client names");
			}
			else {
				throw CommandException.err("Syntax error in HELLO option '" + call.text(i) + "'");
			}
		}
		if (!call.session().isAuthenticated()) {
			throw new CommandException("NOAUTH HELLO must be called with the client already authenticated, otherwise "
					+ "the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and "
					+ "select the RESP protocol version at the same time");
		}
		call.session().setLabel("name", name);
		Reply reply = call.reply();
		reply.useResp3(protocol == 3);
		reply.map(7).bulk("server").bulk(call.dialect().isValkey() ? "valkey" : "redis");
		reply.bulk("version").bulk(call.dialect().version()).bulk("proto").integer(protocol);
		reply.bulk("id").integer(call.session().id());
		reply.bulk("mode").bulk("standalone").bulk("role").bulk("master").bulk("modules").array(0);
	}

	private static void auth(Call call) {
		if (call.size() > 3) {
			throw CommandException.syntax();
		}
		if (call.size() == 2 && !call.engine().configuration().requiresPassword()) {
			throw CommandException.err("AUTH <password> called without any password configured for the default user. "
					+ "Are you sure your configuration is correct?");
		}
		authenticate(call, (call.size() == 3) ? call.text(1) : "default", call.raw(call.size() - 1));
		call.reply().ok();
	}

	private static void authenticate(Call call, String user, byte[] password) {
		if (!user.equals("default") || !call.engine().configuration().accepts(password)) {
			throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
		}
		call.session().setAuthenticated(true);
	}

	private static void ping(Call call) {
		if (call.size() > 2) {
			throw CommandException.arity("ping");
		}
		if (call.engine().subscriptions().confines(call.session())) {
			call.reply().array(2).bulk("pong").bulk((call.size() == 2) ? call.text(1) : "");
		}
		else if (call.size() == 2) {
			call.reply().bulk(call.raw(1));
		}
		else {
			call.reply().status("PONG");
		}
	}

	private static void reset(Call call) {
		Session session = call.session();
		session.transaction().end();
		call.engine().watches().release(session);
		call.engine().subscriptions().removeAll(session);
		session.select(0);
		session.setLabel("name", "");
		session.setAuthenticated(!call.engine().configuration().requiresPassword());
		call.reply().useResp3(false);
		call.reply().status("RESET");
	}

}
