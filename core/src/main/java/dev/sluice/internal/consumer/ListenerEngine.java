package dev.sluice.internal.consumer;

import java.util.concurrent.Executor;

import dev.sluice.ListenerErrorHandler;
import dev.sluice.internal.redis.Redis;
import dev.sluice.internal.spi.DeliveryHandler;
import dev.sluice.internal.spi.ListenerMonitor;
import dev.sluice.internal.spi.ListenerSettings;
import dev.sluice.internal.spi.StreamSettings;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationEventPublisher;

/** Makes containers, and holds what all of them share. */
public final class ListenerEngine {

	/**
	 * Creates the engine.
	 * @param threads starts a new thread for each task, which runs for as long as its
	 * listener does
	 */
	public ListenerEngine(Redis redis, StreamSettings.Source streams, Executor threads,
			ApplicationEventPublisher events, ListenerMonitor.Factory monitors) {
	}

	@SuppressWarnings("DoNotCallSuggester")
	public ListenerContainer create(ListenerSettings settings, DeliveryHandler handler,
			@Nullable ListenerErrorHandler errorHandler) {
		throw new UnsupportedOperationException();
	}

}
