package dev.sluice.embedded.internal.command;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.data.Glob;
import dev.sluice.embedded.internal.data.Numbers;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.Command.Flag;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.CommandTable;
import dev.sluice.embedded.internal.engine.Configuration;
import dev.sluice.embedded.internal.engine.Dialect;
import dev.sluice.embedded.internal.engine.Engine;
import dev.sluice.embedded.internal.engine.Setting;

/** The subcommands of CONFIG. */
final class ConfigCommands {

	private ConfigCommands() {
	}

	static void register(CommandTable table) {
		table.add("config|get", -3, ConfigCommands::get).with(Flag.NOSCRIPT);
		table.add("config|set", -4, ConfigCommands::set).with(Flag.NOSCRIPT);
		table.add("config|resetstat", 2, (call) -> {
			call.engine().statistics().reset();
			call.reply().ok();
		}).with(Flag.NOSCRIPT);
	}

	private static Map<String, Setting> settings(Dialect dialect) {
		Map<String, Setting> settings = new HashMap<>(Map.of("lua-time-limit", Setting.BUSY_REPLY_THRESHOLD));
		for (Setting setting : Setting.values()) {
			if (dialect.since(8, 6) || !setting.configName().startsWith("stream-idmp")) {
				settings.put(setting.configName(), setting);
			}
		}
		return settings;
	}

	private static void get(Call call) {
		Configuration configuration = call.engine().configuration();
		Map<String, String> values = new TreeMap<>(configuration.texts());
		values.put("databases", Integer.toString(Engine.DATABASES));
		settings(call.dialect())
			.forEach((name, setting) -> values.put(name, Long.toString(configuration.get(setting))));
		values.keySet()
			.removeIf((name) -> IntStream.range(2, call.size())
				.noneMatch((i) -> Glob.matches(Bytes.of(call.text(i).toLowerCase(Locale.ROOT)).array(),
						Bytes.of(name).array())));
		call.reply().map(values.size());
		values.forEach((name, value) -> call.reply().bulk(name).bulk(value));
	}

	private static void set(Call call) {
		if (call.size() % 2 != 0) {
			throw CommandException.syntax();
		}
		Configuration configuration = call.engine().configuration();
		List<Runnable> changes = new ArrayList<>();
		for (int i = 2; i < call.size(); i += 2) {
			String name = call.text(i).toLowerCase(Locale.ROOT);
			String text = call.text(i + 1);
			Setting setting = settings(call.dialect()).get(name);
			if (setting != null) {
				long value = number(name, setting, text);
				changes.add(() -> configuration.set(setting, value));
			}
			else if (configuration.texts().containsKey(name)) {
				changes.add(() -> configuration.texts().put(name, text));
			}
			else {
				throw CommandException
					.err("Unknown option or number of arguments for CONFIG SET - '" + call.text(i) + "'");
			}
		}
		changes.forEach(Runnable::run);
		call.reply().ok();
	}

	private static long number(String name, Setting setting, String text) {
		boolean isSize = setting == Setting.MAXMEMORY || setting == Setting.STREAM_NODE_MAX_BYTES;
		Long value = isSize ? Numbers.parseSize(text) : Numbers.parseLong(Bytes.of(text).array());
		String failed = "CONFIG SET failed (possibly related to argument '" + name + "') - argument ";
		if (value == null) {
			throw CommandException
				.err(failed + (isSize ? "must be a memory value" : "couldn't be parsed into an integer"));
		}
		if (value < setting.min() || value > setting.max()) {
			throw CommandException
				.err(failed + "must be between " + setting.min() + " and " + setting.max() + " inclusive");
		}
		return value;
	}

}
