package dev.sluice.internal.producer;

import java.util.List;
import java.util.concurrent.CompletableFuture;

import dev.sluice.EntryId;
import dev.sluice.internal.redis.Command;
import dev.sluice.internal.redis.Redis;
import dev.sluice.internal.redis.Reply;
import dev.sluice.internal.spi.SendObserver;
import dev.sluice.internal.spi.StreamSettings;
import org.jspecify.annotations.Nullable;

/** Sends encoded entries, at once and whatever transaction is running. */
public final class Producer {

	private final Redis redis;

	/** Creates a producer, which connects when it is first used. */
	public Producer(Redis redis, StreamSettings.Source streams, ProducerSettings settings,
			@Nullable SendObserver observer) {
		this.redis = redis;
	}

	/** Sends an entry. The future completes on a thread that must not be blocked. */
	public CompletableFuture<EntryId> send(OutgoingEntry outgoing) {
		Command<Reply> command = Command.of("XADD").key(outgoing.stream()).arg("*");
		for (byte[] field : outgoing.entry().fields()) {
			command.arg(field);
		}
		return this.redis.send(command).thenApply(Reply::id);
	}

	/** Sends entries in order, and returns a future for each. */
	public List<CompletableFuture<EntryId>> sendAll(List<OutgoingEntry> entries) {
		return entries.stream().map(this::send).toList();
	}

}
