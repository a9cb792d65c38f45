package dev.sluice.embedded.internal.command;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.data.Glob;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.Command.Flag;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.engine.CommandTable;
import dev.sluice.embedded.internal.engine.Interests;
import dev.sluice.embedded.internal.engine.Session;
import dev.sluice.embedded.internal.protocol.Reply;
import org.jspecify.annotations.Nullable;

/** Publishing, and subscriptions to channels and patterns. */
final class PubSubCommands {

	private PubSubCommands() {
	}

	static void register(CommandTable table) {
		Flag[] flags = { Flag.WHILE_SUBSCRIBED, Flag.NOSCRIPT };
		table.add("subscribe", -2, (call) -> subscribe(call, channels(call))).with(flags);
		table.add("psubscribe", -2, (call) -> subscribe(call, patterns(call))).with(flags);
		table.add("unsubscribe", -1, (call) -> unsubscribe(call, channels(call))).with(flags);
		table.add("punsubscribe", -1, (call) -> unsubscribe(call, patterns(call))).with(flags);
		table.add("publish", 3, PubSubCommands::publish);
		table.add("pubsub|channels", -2, PubSubCommands::listChannels);
		table.add("pubsub|numsub", -2, PubSubCommands::countSubscribers);
		table.add("pubsub|numpat", 2, (call) -> call.reply().integer(patterns(call).topics().size()));
	}

	private static Interests<Bytes> channels(Call call) {
		return call.engine().subscriptions().channels();
	}

	private static Interests<Bytes> patterns(Call call) {
		return call.engine().subscriptions().patterns();
	}

	private static void subscribe(Call call, Interests<Bytes> interests) {
		for (Bytes topic : call.bytes(1, call.size())) {
			interests.add(call.session(), topic);
			confirm(call, topic.array());
		}
	}

	private static void unsubscribe(Call call, Interests<Bytes> interests) {
		List<Bytes> topics = (call.size() > 1) ? call.bytes(1, call.size())
				: List.copyOf(interests.topicsOf(call.session()));
		if (topics.isEmpty()) {
			confirm(call, null);
		}
		for (Bytes topic : topics) {
			interests.remove(call.session(), topic);
			confirm(call, topic.array());
		}
	}

	private static void confirm(Call call, byte @Nullable [] topic) {
		int remaining = call.engine().subscriptions().countOf(call.session());
		call.reply().push(3).bulk(call.command().name()).bulk(topic).integer(remaining);
	}

	private static void publish(Call call) {
		int receivers = deliver(call, channels(call).sessionsOf(call.bytes(1)),
				(reply) -> reply.push(3).bulk("message"));
		for (Bytes pattern : List.copyOf(patterns(call).topics())) {
			if (Glob.matches(pattern.array(), call.raw(1))) {
				receivers += deliver(call, patterns(call).sessionsOf(pattern),
						(reply) -> reply.push(4).bulk("pmessage").bulk(pattern.array()));
			}
		}
		call.reply().integer(receivers);
	}

	private static int deliver(Call call, Set<Session> subscribers, Consumer<Reply> header) {
		List<Session> receivers = List.copyOf(subscribers);
		for (Session receiver : receivers) {
			receiver.transport().push((reply) -> {
				header.accept(reply);
				reply.bulk(call.raw(1)).bulk(call.raw(2));
			});
		}
		return receivers.size();
	}

	private static void listChannels(Call call) {
		if (call.size() > 3) {
			throw CommandException.subcommandSyntax(call);
		}
		Replies.array(call.reply(),
				channels(call).topics()
					.stream()
					.filter((channel) -> call.size() == 2 || Glob.matches(call.raw(2), channel.array()))
					.toList());
	}

	private static void countSubscribers(Call call) {
		call.reply().array(2L * (call.size() - 2));
		call.bytes(2, call.size())
			.forEach(
					(channel) -> call.reply().bulk(channel.array()).integer(channels(call).sessionsOf(channel).size()));
	}

}
