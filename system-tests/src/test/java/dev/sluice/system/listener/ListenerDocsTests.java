package dev.sluice.system.listener;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.sluice.BatchFailedException;
import dev.sluice.SendOptions;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.listener.ListenerEndpoint;
import dev.sluice.listener.ListenerOptions;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

class ListenerDocsTests {

	@ParameterizedTest
	@ValueSource(strings = { "listeners.md", "forwarding.md" })
	void theJavaOfAPageIsTheCodeOfThisTest(String page) throws IOException {
		String source = Files.readString(Path.of("src/test/java", getClass().getName().replace('.', '/') + ".java"));
		Matcher examples = Pattern.compile("(?s)```java(.*?)```").matcher(Files.readString(Path.of("../docs", page)));
		assertThat(examples.results()).isNotEmpty()
			.allSatisfy((example) -> assertThat(source).containsIgnoringWhitespaces(example.group(1)));
	}

	@ServerTest
	void theExamplesDoWhatThePagesSay(TestServer server) {
		Depot north = new Depot("north");
		Depot south = new Depot("south");
		App app = server.app(Examples.class, north, south)
			.properties("sluice.listeners.imports-store.retry.max-attempts=1")
			.start();
		Examples examples = app.bean(Examples.class);
		StreamTemplate streams = app.bean(StreamTemplate.class);
		examples.onboard("acme");
		streams.send("orders", new Order("a", 1));
		streams.send("requests", new Order("e", 6), SendOptions.defaults().withHeader("region", "eu"));
		streams.send("parcels:north", "n");
		streams.send("parcels:south", "s");
		streams.send("orders:acme", new Order("b", 2));
		streams.send("events", new Paid(3));
		server.add("events", "type", "order.cancelled", "id", "4");
		streams.sendAll("imports", List.of(new Order("c", 0), new Order("d", 5)));

		Recorder.await().untilAsserted(() -> {
			assertThat(examples.invoices).containsExactlyInAnyOrder(new Order("a", 1), new Order("b", 2));
			assertThat(examples.payments).containsExactly(new Paid(3));
			assertThat(north.parcels).containsExactly("n");
			assertThat(south.parcels).containsExactly("s");
			assertThat(examples.cancellations).hasSize(1);
		});
		assertThat(examples.seen(1)).containsExactly(new Order("d", 5));
		assertThat(Recorder.deadLetters(server, "imports", "store", 1)).hasSize(1);
		assertThat(Recorder.entries(server, "quotes:eu", 1)).hasSize(1);
		assertThat(Recorder.entries(server, "invoices", 1).get(0)).containsEntry("type", "Invoice")
			.containsEntry("sluice-message-id", documentedMessageId(server));
	}

	private static String documentedMessageId(TestServer server) {
		Object id = ((List<?>) server.callList("XRANGE", "orders", "-", "+").get(0)).get(0);
		String lines = String.join("\n", "orders", "", "invoicing", "-1/" + id, "0");
		return UUID.nameUUIDFromBytes(lines.getBytes(StandardCharsets.UTF_8)).toString();
	}

	record Order(String customer, int qty) {
	}

	record Invoice(String customer, int qty) {
	}

	sealed interface Payment {

	}

	record Paid(int amount) implements Payment {
	}

	static class Depot {

		final Queue<String> parcels = new ConcurrentLinkedQueue<>();

		private final String region;

		Depot(String region) {
			this.region = region;
		}

		public String getRegion() {
			return this.region;
		}

		@StreamListener(stream = "parcels:#{__listener.region}", group = "depot")
		void sort(String parcel) {
			this.parcels.add(parcel);
		}

	}

	static class Examples extends Recorder {

		final Queue<Order> invoices = new ConcurrentLinkedQueue<>();

		final Queue<Payment> payments = new ConcurrentLinkedQueue<>();

		final Queue<Map<String, Object>> cancellations = new ConcurrentLinkedQueue<>();

		private final StreamListenerRegistry registry;

		Examples(StreamListenerRegistry registry) {
			this.registry = registry;
		}

		@StreamListener(stream = "orders", group = "billing")
		void bill(Order order) {
			this.invoices.add(order);
		}

		@StreamListener(stream = "events", group = "ledger")
		void on(Payment payment) {
			this.payments.add(payment);
		}

		@StreamListener(stream = "events", group = "ledger", types = "order.cancelled")
		void on(Map<String, Object> cancellation) {
			this.cancellations.add(cancellation);
		}

		@StreamListener(stream = "imports", group = "store", batchSize = "500", batchMaxWait = "50ms")
		void store(List<Order> orders) {
			Map<Integer, Exception> failures = new HashMap<>();
			for (int i = 0; i < orders.size(); i++) {
				try {
					save(orders.get(i));
				}
				catch (IllegalArgumentException ex) {
					failures.put(i, ex);
				}
			}
			if (!failures.isEmpty()) {
				throw new BatchFailedException(failures);
			}
		}

		void onboard(String tenant) {
			ListenerEndpoint endpoint = ListenerEndpoint.of("orders:" + tenant, "billing")
				.withOptions(ListenerOptions.defaults().withConcurrency(4));
			this.registry.register(endpoint, Order.class, (message) -> bill(message.getPayload()));
		}

		@SendTo("quotes:!{source.headers['region']}")
		@StreamListener(stream = "requests", group = "quoting")
		Invoice quote(Order order) {
			return new Invoice(order.customer(), order.qty());
		}

		@SendTo("invoices")
		@StreamListener(stream = "orders", group = "invoicing")
		Invoice invoice(Order order) {
			return new Invoice(order.customer(), order.qty());
		}

		private void save(Order order) {
			Assert.isTrue(order.qty() > 0, "Nothing was ordered");
			note(order);
		}

	}

}
