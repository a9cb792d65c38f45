package dev.sluice.embedded.internal.stream;

import java.util.Collection;
import java.util.Map;

import dev.sluice.embedded.internal.data.ConsumerGroup;
import dev.sluice.embedded.internal.data.GroupConsumer;
import dev.sluice.embedded.internal.data.IdempotencyLog;
import dev.sluice.embedded.internal.data.PendingEntry;
import dev.sluice.embedded.internal.data.StreamId;
import dev.sluice.embedded.internal.data.StreamValue;
import dev.sluice.embedded.internal.engine.Call;
import dev.sluice.embedded.internal.engine.CommandException;
import dev.sluice.embedded.internal.protocol.Reply;
import org.jspecify.annotations.Nullable;

/** The subcommands of XINFO. */
final class StreamInfoCommands {

	private static final int DEFAULT_FULL_COUNT = 10;

	private StreamInfoCommands() {
	}

	static void stream(Call call) {
		StreamValue stream = Streams.require(call, 2);
		Reply reply = call.reply();
		if (call.size() == 3) {
			header(call, stream, 3);
			reply.bulk("groups").integer(stream.groups().size());
			Streams.entry(reply.bulk("first-entry"), stream.first());
			Streams.entry(reply.bulk("last-entry"), stream.last());
			return;
		}
		boolean counted = call.size() == 6 && call.option(4).equals("COUNT");
		if (!call.option(3).equals("FULL") || (call.size() != 4 && !counted)) {
			throw CommandException.subcommandSyntax(call);
		}
		long asked = counted ? call.integer(5) : -1;
		long count = (asked < 0) ? DEFAULT_FULL_COUNT : (asked == 0) ? Long.MAX_VALUE : asked;
		header(call, stream, 2);
		Streams.entries(reply.bulk("entries"), stream.range(StreamId.MIN, StreamId.MAX, count));
		reply.bulk("groups").array(stream.groups().size());
		stream.groups().values().forEach((group) -> fullGroup(call, stream, group, count));
	}

	private static void header(Call call, StreamValue stream, int furtherFields) {
		boolean idempotent = call.dialect().since(8, 6);
		Reply reply = call.reply().map((idempotent ? 13L : 7L) + furtherFields);
		reply.bulk("length").integer(stream.length());
		reply.bulk("radix-tree-keys").integer(stream.nodeCount());
		reply.bulk("radix-tree-nodes").integer(stream.nodeCount() + 1L);
		Streams.id(reply.bulk("last-generated-id"), stream.lastId());
		Streams.id(reply.bulk("max-deleted-entry-id"), stream.maxDeletedId());
		reply.bulk("entries-added").integer(stream.entriesAdded());
		Streams.id(reply.bulk("recorded-first-entry-id"), stream.firstId());
		if (idempotent) {
			IdempotencyLog log = stream.idempotency();
			log.expire(call.now());
			reply.bulk("idmp-duration").integer(log.durationSeconds());
			reply.bulk("idmp-maxsize").integer(log.maxSize());
			reply.bulk("pids-tracked").integer(log.producers().size());
			reply.bulk("iids-tracked").integer(log.producers().values().stream().mapToLong(Map::size).sum());
			reply.bulk("iids-added").integer(log.added());
			reply.bulk("iids-duplicates").integer(log.duplicates());
		}
	}

	private static void fullGroup(Call call, StreamValue stream, ConsumerGroup group, long count) {
		boolean nacks = call.dialect().since(8, 8);
		Reply reply = call.reply().map(nacks ? 8 : 7).bulk("name").bulk(group.name().array());
		progress(call, stream, group);
		reply.bulk("pel-count").integer(group.pending().size());
		if (nacks) {
			long owned = group.consumers().values().stream().mapToLong((consumer) -> consumer.pending().size()).sum();
			reply.bulk("nacked-count").integer(group.pending().size() - owned);
		}
		pending(reply, group.pending().values(), count, true);
		reply.bulk("consumers").array(group.consumers().size());
		for (GroupConsumer consumer : group.consumers().values()) {
			reply.map(5).bulk("name").bulk(consumer.name().array());
			reply.bulk("seen-time").integer(consumer.seenTime());
			reply.bulk("active-time").integer(consumer.activeTime());
			reply.bulk("pel-count").integer(consumer.pending().size());
			pending(reply, consumer.pending().values(), count, false);
		}
	}

	private static void pending(Reply reply, Collection<PendingEntry> entries, long count, boolean withOwner) {
		reply.bulk("pending").array(Math.min(count, entries.size()));
		entries.stream().limit(count).forEach((entry) -> {
			Streams.id(reply.array(withOwner ? 4 : 3), entry.id());
			if (withOwner) {
				reply.bulk(PendingCommands.ownerName(entry));
			}
			reply.integer(entry.deliveryTime()).integer(entry.deliveryCount());
		});
	}

	static void groups(Call call) {
		StreamValue stream = Streams.require(call, 2);
		Reply reply = call.reply().array(stream.groups().size());
		for (ConsumerGroup group : stream.groups().values()) {
			reply.map(6).bulk("name").bulk(group.name().array());
			reply.bulk("consumers").integer(group.consumers().size());
			reply.bulk("pending").integer(group.pending().size());
			progress(call, stream, group);
		}
	}

	private static void progress(Call call, StreamValue stream, ConsumerGroup group) {
		Reply reply = call.reply();
		Streams.id(reply.bulk("last-delivered-id"), group.lastDeliveredId());
		integerOrNil(reply.bulk("entries-read"),
				(group.entriesRead() != ConsumerGroup.UNKNOWN) ? group.entriesRead() : null);
		integerOrNil(reply.bulk("lag"), new Lag(stream, call.dialect()).of(group));
	}

	private static void integerOrNil(Reply reply, @Nullable Long value) {
		if (value != null) {
			reply.integer(value);
		}
		else {
			reply.nil();
		}
	}

	static void consumers(Call call) {
		ConsumerGroup group = Streams.requireGroup(call, Streams.require(call, 2));
		Reply reply = call.reply().array(group.consumers().size());
		for (GroupConsumer consumer : group.consumers().values()) {
			reply.map(4).bulk("name").bulk(consumer.name().array());
			reply.bulk("pending").integer(consumer.pending().size());
			reply.bulk("idle").integer(call.now() - consumer.seenTime());
			reply.bulk("inactive").integer((consumer.activeTime() >= 0) ? call.now() - consumer.activeTime() : -1);
		}
	}

}
