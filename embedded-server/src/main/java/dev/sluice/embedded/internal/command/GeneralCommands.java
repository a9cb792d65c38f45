package dev.sluice.embedded.internal.command;

import dev.sluice.embedded.internal.engine.CommandTable;

/** Every family of commands except streams and scripts. */
public final class GeneralCommands {

	private GeneralCommands() {
	}

	public static void register(CommandTable table) {
		ConnectionCommands.register(table);
		ClientCommands.register(table);
		ServerCommands.register(table);
		InfoCommand.register(table);
		ConfigCommands.register(table);
		TransactionCommands.register(table);
		PubSubCommands.register(table);
		KeyCommands.register(table);
		ExpiryCommands.register(table);
		StringCommands.register(table);
		BitCommands.register(table);
		HashCommands.register(table);
		ListCommands.register(table);
		SetCommands.register(table);
		SortedSetCommands.register(table);
		SortedSetRangeCommands.register(table);
		SortedSetAlgebra.register(table);
	}

}
