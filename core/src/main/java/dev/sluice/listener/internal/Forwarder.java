package dev.sluice.listener.internal;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

import dev.sluice.SendOptions;
import dev.sluice.StreamHeaders;
import dev.sluice.internal.codec.EncodedEntry;
import dev.sluice.internal.codec.InterceptingEncoder;
import dev.sluice.internal.producer.OutgoingEntry;
import dev.sluice.internal.producer.Producer;
import dev.sluice.internal.redis.StreamLayout;
import dev.sluice.internal.redis.StreamLayouts;
import dev.sluice.internal.spi.Delivery;
import dev.sluice.internal.spi.Entry;
import dev.sluice.internal.spi.Fields;
import dev.sluice.internal.spi.ListenerSettings;
import dev.sluice.internal.spi.StreamSettings;
import org.jspecify.annotations.Nullable;

import org.springframework.messaging.Message;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/**
 * Sends the results of a {@code @SendTo} method: in one step with the input's ack where
 * the server can do that, and otherwise idempotently before it. Thread-safe.
 */
final class Forwarder {

	static final int MAX_OUTPUTS = 100_000;

	private static final List<String> TRACE_HEADERS = List.of("traceparent", "tracestate");

	private final String stream;

	private final StreamSettings settings;

	private final InterceptingEncoder encoder;

	private final Producer producer;

	private final StreamLayouts layouts;

	private volatile @Nullable StreamLayout layout;

	Forwarder(String stream, StreamSettings settings, InterceptingEncoder encoder, Producer producer, StreamLayouts layouts) {
		this.stream = stream;
		this.settings = settings;
		this.encoder = encoder;
		this.producer = producer;
		this.layouts = layouts;
	}

	/**
	 * Sends a method's result.
	 * @return {@code null} if there is nothing to wait for before the input is acked
	 */
	@Nullable CompletionStage<?> forward(Received input, @Nullable Object result) {
		List<OutgoingEntry> outputs = encode(input, result);
		if (outputs.isEmpty()) {
			return null;
		}
		StreamLayout known = this.layout;
		if (known != null) {
			return send(input.delivery(), outputs, known);
		}
		// Off the I/O thread, since a send waits while too many are in flight
		return this.layouts.record(this.stream).thenComposeAsync((recorded) -> {
			this.layout = recorded;
			return orDone(send(input.delivery(), outputs, recorded));
		});
	}

	static CompletionStage<?> orDone(@Nullable CompletionStage<?> stage) {
		return (stage != null) ? stage : CompletableFuture.completedFuture(null);
	}

	private @Nullable CompletionStage<?> send(Delivery input, List<OutgoingEntry> outputs, StreamLayout layout) {
		StreamSettings.Durability durability = this.settings.durability();
		boolean plainAppend = !layout.partitioned() && durability.replicas() == 0 && !durability.fsync()
				&& !this.settings.retention().onSend();
		if (plainAppend && input.canForwardTo(this.stream)) {
			input.forward(this.stream, outputs.stream().map((output) -> output.entry().fields()).toList());
			return null;
		}
		return CompletableFuture
			.allOf(input.inContext(() -> this.producer.sendAll(outputs)).toArray(CompletableFuture<?>[]::new));
	}

	private List<OutgoingEntry> encode(Received input, @Nullable Object result) {
		List<OutgoingEntry> outputs = new ArrayList<>();
		Iterator<?> values = valuesOf(result).iterator();
		for (int index = 0; values.hasNext(); index++) {
			if (index == MAX_OUTPUTS) {
				throw new MessageConversionException("The method returned more than " + MAX_OUTPUTS
						+ " results for one entry. Send so many with StreamTemplate");
			}
			Object value = values.next();
			if (value != null) {
				String id = messageId(input, index);
				outputs.add(new OutgoingEntry(this.stream, encodeOne(input, value).withMessageId(id),
						SendOptions.defaults().withIdempotencyKey(id)));
			}
		}
		return outputs;
	}

	private EncodedEntry encodeOne(Received input, Object value) {
		Entry entry = input.delivery().entry();
		Map<String, Object> own = (value instanceof Message<?> message) ? message.getHeaders() : Map.of();
		SendOptions options = SendOptions.defaults();
		String key = input.origin().key(entry);
		if (StringUtils.hasLength(key) && !own.containsKey(StreamHeaders.KEY)) {
			options = options.withKey(key);
		}
		EncodedEntry output = this.encoder.encode(this.stream, value, options);
		for (String name : TRACE_HEADERS) {
			String carried = own.containsKey(name) ? null : input.origin().format().header(entry, name);
			output = (carried != null) ? output.withHeader(this.settings.format(), name, carried) : output;
		}
		return output;
	}

	private static Iterable<?> valuesOf(@Nullable Object result) {
		if (result instanceof Collection<?> values) {
			return values;
		}
		if (result instanceof Stream<?> values) {
			try (values) {
				return values.limit(MAX_OUTPUTS + 1).toList();
			}
		}
		return (result instanceof Object[] values) ? Arrays.asList(values)
				: Collections.singleton(ObjectUtils.unwrapOptional(result));
	}

	/**
	 * Derives an output's identity from its input's, so that it is the same on each
	 * attempt and for each resend of the input. The recipe is part of the stored format.
	 */
	private static String messageId(Received input, int index) {
		Delivery delivery = input.delivery();
		ListenerSettings listener = input.origin().listener();
		String inputId = Objects.requireNonNullElseGet(delivery.entry().text(Fields.MESSAGE_ID),
				() -> delivery.partition() + "/" + delivery.entry().id());
		String name = String.join("\n", delivery.stream(), Objects.requireNonNullElse(listener.deadLettersOf(), ""),
				Objects.requireNonNullElse(listener.group(), listener.id()), inputId, Integer.toString(index));
		return UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)).toString();
	}

}
