package dev.sluice.embedded.internal.data;

/** The part of a {@link Snapshot} that holds a stream, node for node. */
final class StreamSnapshot {

	private StreamSnapshot() {
	}

	static void write(StreamValue stream, Snapshot.Writer out) {
		IdempotencyLog log = stream.idempotency();
		out.number(log.durationSeconds()).number(log.maxSize()).number(log.producers().size());
		log.producers().forEach((producer, records) -> {
			out.bytes(producer.array()).number(records.size());
			records.forEach((key, id) -> out.bytes(key.array()).id(id));
		});
		out.number(log.added()).number(log.duplicates()).number(stream.nodeCount());
		stream.nodes().forEach((node) -> node.write(out));
		out.id(stream.lastId()).number(stream.entriesAdded()).id(stream.maxDeletedId()).number(stream.groups().size());
		stream.groups().values().forEach((group) -> write(group, out));
	}

	private static void write(ConsumerGroup group, Snapshot.Writer out) {
		out.bytes(group.name().array()).id(group.lastDeliveredId()).number(group.entriesRead());
		out.number(group.consumers().size());
		for (GroupConsumer consumer : group.consumers().values()) {
			out.bytes(consumer.name().array()).number(consumer.seenTime()).number(consumer.activeTime());
		}
		out.number(group.pending().size());
		for (PendingEntry pending : group.byIdleTime()) {
			out.number((pending.owner() != null) ? 1 : 0);
			if (pending.owner() != null) {
				out.bytes(pending.owner().name().array());
			}
			out.id(pending.id()).number(pending.deliveryTime()).number(pending.deliveryCount());
		}
	}

	static StreamValue read(Snapshot.Reader in) {
		IdempotencyLog log = in.fill(new IdempotencyLog(in.number(), in.number()),
				(target) -> in.fill(in.name(), (producer) -> target.add(producer, in.name(), in.id())));
		log.setCounters(in.number(), in.number());
		StreamValue stream = in.fill(new StreamValue(log), (target) -> target.restore(new StreamNode(in)));
		stream.setCounters(in.id(), in.number(), in.id());
		return in.fill(stream, (target) -> read(target.createGroup(in.name(), in.id(), in.number()), in));
	}

	private static void read(ConsumerGroup group, Snapshot.Reader in) {
		in.fill(group, (target) -> target.see(in.name(), in.number()).activeAt(in.number()));
		in.fill(group, (target) -> {
			GroupConsumer owner = (in.number() == 1) ? target.consumers().get(in.name()) : null;
			target.assign(in.id(), owner, in.number(), in.number());
		});
	}

}
