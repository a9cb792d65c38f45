package dev.sluice.system.operations;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.jdbc.StreamOutbox;
import dev.sluice.observation.StreamProcessContext;
import dev.sluice.observation.StreamProcessObservationConvention;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

class TracingTests {

	private static WebApp app;

	@BeforeAll
	static void start() {
		app = new WebApp(WebApplicationType.SERVLET, Set.of("tracing", "opentelemetry", "jdbc"),
				List.of(Pipeline.class, Spans.class, Naming.class), "management.tracing.sampling.probability=1",
				"management.opentelemetry.tracing.export.schedule-delay=20ms", "sluice.streams.parcels.partitions=2",
				"sluice.streams.parcels.format.flat=true", "sluice.outbox.enabled=true");
	}

	@AfterAll
	static void close() {
		app.close();
	}

	@Test
	void oneTraceRunsFromARequestThroughTheSendTheRetryAndEachOutput() {
		assertThat(app.post("/orders", Map.of()).status()).isEqualTo(200);
		SpanData request = await().until(() -> spans(null, "http post /orders"), (found) -> found.size() == 1).get(0);
		String trace = request.getTraceId();
		SpanData shipped = one(trace, "process parcels");

		SpanData send = one(trace, "send orders");
		List<SpanData> attempts = spans(trace, "process orders");
		assertThat(send.getParentSpanId()).isEqualTo(request.getSpanId());
		assertThat(send.getKind()).isEqualTo(SpanKind.PRODUCER);
		assertThat(attempts)
			.extracting(SpanData::getParentSpanId, SpanData::getKind, (span) -> value(span, "messaging.sluice.attempt"),
					(span) -> span.getStatus().getStatusCode() == StatusCode.ERROR)
			.containsExactly(tuple(send.getSpanId(), SpanKind.CONSUMER, "1", true),
					tuple(send.getSpanId(), SpanKind.CONSUMER, "2", false));
		assertChain(attempts.get(1), one(trace, "send invoices"), one(trace, "process invoices"),
				one(trace, "send parcels"), shipped);

		assertThat(Stream
			.of("messaging.system", "messaging.operation.type", "messaging.destination.name",
					"messaging.consumer.group.name", "messaging.message.id", "error.type", "tenant")
			.map((key) -> value(attempts.get(0), key))).containsExactly("redis", "process", "orders", "billing",
					value(send, "messaging.message.id"), IllegalStateException.class.getName(), "none");
		assertThat(app.bean(Pipeline.class).logged).contains(trace + "/" + attempts.get(0).getSpanId());
		assertThat(app.bean(StreamAdmin.class).read("orders", EntryRange.all()))
			.anySatisfy((entry) -> assertThat(entry.text("traceparent").orElse(""))
				.startsWith("00-" + trace + "-" + send.getSpanId()));
		assertThat(app.bean(MeterRegistry.class)
			.get("sluice.send")
			.tags("stream", "orders", "outcome", "sent")
			.timer()
			.count()).isOne();
		await().until(() -> app.bean(MeterRegistry.class)
			.get("sluice.listener.forwarded")
			.tag("stream", "orders")
			.counter()
			.count() > 0);
	}

	@Test
	void anEntryWithABrokenTraceparentStartsATraceThatItsOutputsContinue() {
		app.bean(StringRedisTemplate.class)
			.opsForStream()
			.add("orders", Map.of("payload", "two", "traceparent", "broken", "tenant", "acme"));
		SpanData billed = await()
			.until(() -> spans(null, "process orders").stream()
				.filter((span) -> "acme".equals(value(span, "tenant")))
				.toList(), (found) -> found.size() == 2)
			.get(1);
		assertThat(billed.getParentSpanContext().isValid()).isFalse();
		assertChain(billed, one(billed.getTraceId(), "send invoices"), one(billed.getTraceId(), "process invoices"));
	}

	@Test
	void theExampleOnThePageIsTheConventionInUse() throws IOException {
		String source = Files.readString(Path.of("src/test/java/dev/sluice/system/operations/TracingTests.java"));
		OperationsPage.javaExamples().forEach((example) -> assertThat(source).containsIgnoringWhitespaces(example));
	}

	@Test
	void aTraceRunsThroughTheOutbox() {
		Observation.createNotStarted("checkout", app.bean(ObservationRegistry.class))
			.observe(() -> app.bean(TransactionTemplate.class)
				.executeWithoutResult((status) -> app.bean(StreamOutbox.class).send("parcels", Map.of("a", "b"))));
		SpanData checkout = one(null, "checkout");
		assertChain(checkout, one(checkout.getTraceId(), "send parcels"),
				one(checkout.getTraceId(), "process parcels"));
	}

	private static void assertChain(SpanData... spans) {
		for (int i = 1; i < spans.length; i++) {
			assertThat(spans[i].getParentSpanId()).as("the parent of %s", spans[i].getName())
				.isEqualTo(spans[i - 1].getSpanId());
		}
	}

	private static SpanData one(String trace, String name) {
		return await().until(() -> spans(trace, name), (found) -> found.size() == 1).get(0);
	}

	private static List<SpanData> spans(String trace, String name) {
		return app.bean(Spans.class).finished.stream()
			.filter((span) -> span.getName().equals(name) && (trace == null || span.getTraceId().equals(trace)))
			.toList();
	}

	private static String value(SpanData span, String key) {
		return span.getAttributes().get(AttributeKey.stringKey(key));
	}

	@RestController
	static class Pipeline {

		final List<String> logged = new CopyOnWriteArrayList<>();

		private final StreamTemplate streams;

		Pipeline(StreamTemplate streams) {
			this.streams = streams;
		}

		@PostMapping("/orders")
		void place() {
			this.streams.send("orders", "one");
		}

		/** Its result is appended with the ack. */
		@StreamListener(stream = "orders", group = "billing", retryInitialDelay = "10ms")
		@SendTo("invoices")
		String bill(String order, @Header(StreamHeaders.ATTEMPT) int attempt) {
			this.logged.add(MDC.get("traceId") + "/" + MDC.get("spanId"));
			Assert.state(attempt > 1, "Timed out");
			return order;
		}

		/** Its result goes through the producer, from another thread. */
		@StreamListener(stream = "invoices", group = "packing")
		@SendTo("parcels")
		CompletableFuture<Map<String, String>> pack(String invoice) {
			return CompletableFuture.supplyAsync(() -> Map.of("invoice", invoice),
					CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS));
		}

		@StreamListener(stream = "parcels", group = "shipping")
		void ship(Map<String, String> parcel) {
		}

	}

	static class Naming {

		@Bean
		StreamProcessObservationConvention tenantConvention() {
			return new StreamProcessObservationConvention() {
				@Override
				public KeyValues getHighCardinalityKeyValues(StreamProcessContext context) {
					return StreamProcessObservationConvention.super.getHighCardinalityKeyValues(context).and("tenant",
							Objects.requireNonNullElse(context.getHeader("tenant"), "none"));
				}
			};
		}

	}

	static class Spans implements SpanExporter {

		final List<SpanData> finished = new CopyOnWriteArrayList<>();

		@Override
		public CompletableResultCode export(Collection<SpanData> spans) {
			this.finished.addAll(spans);
			return CompletableResultCode.ofSuccess();
		}

		@Override
		public CompletableResultCode flush() {
			return CompletableResultCode.ofSuccess();
		}

		@Override
		public CompletableResultCode shutdown() {
			return CompletableResultCode.ofSuccess();
		}

	}

}
