package dev.sluice.internal.producer;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

import dev.sluice.EntryId;
import dev.sluice.ScheduledSend;
import dev.sluice.SendOptions;
import dev.sluice.StreamTemplate;
import dev.sluice.internal.codec.EntryEncoder;
import dev.sluice.internal.redis.Redis;

/** Encodes on the caller's thread, and hands the entries to the {@link Producer}. */
public final class DefaultStreamTemplate implements StreamTemplate {

	private final Producer producer;

	private final EntryEncoder encoder;

	public DefaultStreamTemplate(Producer producer, EntryEncoder encoder) {
		this.producer = producer;
		this.encoder = encoder;
	}

	@Override
	public EntryId send(String stream, Object payload, SendOptions options) {
		return Redis.await(sendAsync(stream, payload, options));
	}

	@Override
	public CompletableFuture<EntryId> sendAsync(String stream, Object payload, SendOptions options) {
		return this.producer.send(new OutgoingEntry(stream, this.encoder.encode(stream, payload, options), options));
	}

	@Override
	public <T> List<EntryId> sendAll(String stream, Collection<? extends T> payloads,
			Function<? super T, SendOptions> options) {
		List<CompletableFuture<EntryId>> sends = new ArrayList<>();
		payloads.forEach((payload) -> sends.add(sendAsync(stream, payload, options.apply(payload))));
		return sends.stream().map(Redis::await).toList();
	}

	@Override
	public ScheduledSend schedule(String stream, Object payload, Instant when, SendOptions options) {
		throw new UnsupportedOperationException();
	}

	@Override
	public ScheduledSend schedule(String stream, Object payload, Duration delay, SendOptions options) {
		throw new UnsupportedOperationException();
	}

	@Override
	public boolean cancel(ScheduledSend scheduled) {
		throw new UnsupportedOperationException();
	}

}
