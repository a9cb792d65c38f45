package dev.sluice.listener.internal;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

import dev.sluice.internal.consumer.ListenerContainer;
import dev.sluice.internal.consumer.ListenerEngine;
import dev.sluice.internal.spi.StreamSettings;
import dev.sluice.listener.ListenerEndpoint;
import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.ListenerOptions;
import dev.sluice.listener.StreamListenerRegistry;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.messaging.Message;
import org.springframework.messaging.converter.MessageConverter;

/** Holds the listeners, and starts and stops them with the application. */
@SuppressWarnings("DoNotCallSuggester")
public final class DefaultStreamListenerRegistry implements StreamListenerRegistry {

	/**
	 * Creates the registry.
	 * @param byId options by listener id, which may be spelt as loosely as an environment
	 * variable forces
	 * @param converters the application's own, which are asked before the built-in ones
	 * @param beans supplies the optional collaborators: error handler, interceptors,
	 * filters, decorators, validator and template
	 */
	public DefaultStreamListenerRegistry(ListenerEngine engine, StreamSettings.Source streams, ListenerOptions defaults,
			Map<String, ListenerOptions> byId, JsonMapper jsonMapper, List<MessageConverter> converters,
			ListableBeanFactory beans) {
	}

	/** Returns the engine's side of every listener, for health and diagnostics. */
	public List<ListenerContainer> containers() {
		return List.of();
	}

	@Override
	public List<ListenerHandle> listeners() {
		return List.of();
	}

	@Override
	public ListenerHandle listener(String id) {
		throw new UnsupportedOperationException();
	}

	@Override
	public <T> ListenerHandle register(ListenerEndpoint endpoint, Class<T> payloadType, Consumer<Message<T>> handler) {
		throw new UnsupportedOperationException();
	}

	@Override
	public ListenerHandle register(ListenerEndpoint endpoint, Object bean, Method method) {
		throw new UnsupportedOperationException();
	}

	@Override
	public CompletableFuture<Void> unregister(String id) {
		throw new UnsupportedOperationException();
	}

}
