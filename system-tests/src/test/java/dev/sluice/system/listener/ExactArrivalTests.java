package dev.sluice.system.listener;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

import dev.sluice.SendOptions;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.StreamType;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.eventstore.EventRange;
import dev.sluice.eventstore.EventStore;
import dev.sluice.eventstore.RecordedEvent;
import dev.sluice.jdbc.Inbox;
import dev.sluice.jdbc.StreamOutbox;
import dev.sluice.system.App;
import dev.sluice.system.DatabaseTest;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestDatabase;
import dev.sluice.system.TestServer;

import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ExactArrivalTests {

	private static final Order ORDER = new Order("A-22", 3);

	private static final Instant NOON = Instant.parse("2026-03-01T12:00:00.123Z");

	private static final Map<String, Object> HEADERS = Map.of("mac", new byte[] { 55, 44, 56 }, "latin",
			new byte[] { 90, 111, (byte) 0xEB }, "due", Date.from(NOON), "at", NOON, "count", 5L, "name", "注文");

	@DatabaseTest
	void headersKeepTheirTypesOnEveryWayToAListener(TestDatabase database, TestServer server) {
		Typed listener = new Typed();
		App app = database.app(listener)
			.properties("sluice.outbox.enabled=true", "sluice.outbox.poll-interval=20ms",
					"sluice.listener.retry.max-attempts=1", "sluice.streams.flat.format.flat=true",
					"sluice.event-store.feeds=account")
			.start();
		StreamTemplate streams = app.bean(StreamTemplate.class);
		StreamOutbox outbox = app.bean(StreamOutbox.class);
		TransactionTemplate transaction = app.bean(TransactionTemplate.class);
		Message<Order> message = MessageBuilder.withPayload(ORDER)
			.copyHeaders(HEADERS)
			.setHeader("day", DayOfWeek.MONDAY)
			.build();

		streams.send("orders", message);
		streams.send("flat", message);
		streams.send("relayed", message);
		streams.schedule("orders", message, Duration.ofMillis(1));
		transaction.executeWithoutResult((status) -> streams.send("orders", message));
		transaction.executeWithoutResult((status) -> outbox.send("orders", message));
		app.bean(EventStore.class).append("account:1", 0, List.of(message));
		streams.send("failing", message);
		listener.seen(8);
		assertThat(app.bean(StreamAdmin.class).redriveAll("failing", "g")).isOne();

		assertThat(listener.seen(9)).hasSize(9)
			.allSatisfy((seen) -> assertThat(seen).usingRecursiveComparison()
				.withStrictTypeChecking()
				.isEqualTo(new Seen(new TreeMap<>(HEADERS), (byte[]) HEADERS.get("mac"), Date.from(NOON),
						DayOfWeek.MONDAY, "5")));
		assertThat(server.entries("orders").get(0)).containsEntry("due", NOON.toString()).containsEntry("count", "5");
		assertThat(app.bean(EventStore.class)
			.read("account:1", EventRange.all(), Order.class)
			.findFirst()
			.orElseThrow()
			.metadata()).containsEntry("latin", "Wm/r");

		SendOptions withId = SendOptions.defaults().withHeader("id", "42");
		assertThatThrownBy(() -> streams.send("orders", ORDER, withId)).hasMessageContaining("header 'id'");
		assertThatThrownBy(() -> streams.schedule("orders", ORDER, Duration.ofDays(1), withId))
			.hasMessageContaining("header 'id'");
		assertThatThrownBy(() -> transaction.executeWithoutResult((status) -> outbox.send("orders", ORDER, withId)))
			.hasMessageContaining("header 'id'");
	}

	@DatabaseTest
	void anInboxKnowsAHeaderByItsStoredTextWhateverItsType(TestDatabase database, TestServer server) {
		Once listener = new Once();
		StreamTemplate streams = database.app(listener).start().bean(StreamTemplate.class);
		streams.send("orders", ORDER, SendOptions.defaults().withHeader("due", NOON.toString()));
		streams.send("orders", new GenericMessage<>(new Order("again", 1), Map.of("due", Date.from(NOON))));
		streams.send("orders", new GenericMessage<>(new Order("next", 1), Map.of("due", Date.from(Instant.EPOCH))));
		assertThat(listener.seen(2)).containsExactly(ORDER, new Order("next", 1));
	}

	@ServerTest
	void whatCannotArriveAsItWasMeantIsADeadLetterThatSaysWhy(TestServer server, Logs logs) {
		Strict listener = new Strict();
		App app = server.app(listener).properties("sluice.streams.json.format.json-values=true").start();
		RedisTemplate<String, Object> template = new RedisTemplate<>();
		template.setConnectionFactory(app.bean(RedisConnectionFactory.class));
		template.setKeySerializer(RedisSerializer.string());
		template.afterPropertiesSet();
		Map<String, Object> secret = Map.of("sku", "SECRET", "qty", 3);

		template.opsForStream().add("orders", secret);
		template.setHashKeySerializer(RedisSerializer.string());
		template.opsForStream().add("orders", Map.of("sku", "SECRET"));
		template.setHashValueSerializer(RedisSerializer.json());
		template.opsForStream().add("orders", secret);
		server.add("orders", "sku", "SECRET", "qty", "19.99");
		server.add("orders", "payload", "{\"sku\":\"SECRET\"}", "rank", "2.7");
		template.opsForStream().add("json", Map.of("sku", "A-22", "qty", 3));

		assertThat(listener.seen(1)).containsExactly(ORDER);
		assertThat(Recorder.deadLetters(server, "orders", "g", 5)).extracting((letter) -> letter.get("sluice-cause"))
			.satisfiesExactlyInAnyOrder((cause) -> assertThat(cause).contains("The entry is written with JDK"),
					(cause) -> assertThat(cause).contains("'sku' is written with JDK"),
					(cause) -> assertThat(cause).contains("'sku' is in quotes"),
					(cause) -> assertThat(cause).contains("'qty' has a fraction"),
					(cause) -> assertThat(cause).contains("'rank' has a fraction"));
		assertThat(logs.containing("SECRET")).isEmpty();
	}

	@ServerTest
	void aCloudEventsTypeChoosesTheMethodAndIsCheckedWhereAClassDeclaresOne(TestServer server) {
		Events listener = new Events();
		App app = server.app(listener)
			.properties("sluice.streams.structured.format.cloud-events=structured",
					"sluice.streams.structured.format.body-field=data",
					"sluice.streams.structured.format.cloud-events-source=/shop",
					"sluice.streams.binary.format.cloud-events=binary")
			.start();
		String event = "{\"specversion\":\"1.0\",\"type\":\"%s\",\"source\":\"s\",\"id\":\"1\",\"data\":{\"qty\":3}}";

		server.add("lone", "data", event.formatted("t"));
		server.add("named", "data", event.formatted("order.cancelled"));
		server.add("named", "data", event.formatted("order.placed"));
		server.add("named", "data", event.formatted("com.dapr.event.sent"));
		app.bean(StreamTemplate.class).send("structured", new Placed(4));
		app.bean(StreamTemplate.class).send("binary", new Placed(5));

		assertThat(listener.seen(5)).containsExactlyInAnyOrder("3 t", "3 s", "3 s", "4 /shop", "5 urn:sluice:binary");
		assertThat(Recorder.deadLetters(server, "named", "g", 1).get(0).get("sluice-cause"))
			.contains("'order.cancelled'");
		assertThat(app.bean(StreamAdmin.class)
			.read("lone", EntryRange.all())
			.findFirst()
			.orElseThrow()
			.payload(Order.class)).isEqualTo(new Order(null, 3));
	}

	@ServerTest
	void aHistoryIsReadByTheSameRules(TestServer server) {
		EventStore store = server.app().start().bean(EventStore.class);
		for (String json : List.of("{\"sku\":\"A-22\"}", "{\"qty\":2.7}")) {
			store.append("order:1", store.version("order:1"),
					List.of(new GenericMessage<>(json, Map.of(StreamHeaders.TYPE, "Order"))));
		}
		Iterator<RecordedEvent<Order>> events = store.read("order:1", EventRange.all(), Order.class).iterator();
		assertThat(events.next().payload()).isEqualTo(new Order("A-22", 0));
		assertThatThrownBy(events::next).hasMessageContaining("'qty' has a fraction");
	}

	record Order(String sku, int qty) {
	}

	@StreamType("order.placed")
	record Placed(int qty) {
	}

	@SuppressWarnings("ArrayRecordComponent")
	record Seen(Map<String, Object> headers, byte[] mac, Date due, DayOfWeek day, String count) {
	}

	static class Typed extends Recorder {

		private final AtomicBoolean failed = new AtomicBoolean();

		@StreamListener(stream = { "orders", "flat", "account", "failing" }, group = "g")
		@StreamListener(stream = "failing", deadLettersOf = "g", group = "audit")
		void on(Message<Order> message, @Header byte[] mac, @Header Date due, @Header DayOfWeek day,
				@Header String count) {
			if ("failing".equals(message.getHeaders().get(StreamHeaders.STREAM)) && !this.failed.getAndSet(true)) {
				throw new IllegalStateException("Declined");
			}
			Map<String, Object> headers = new TreeMap<>(message.getHeaders());
			headers.keySet().retainAll(HEADERS.keySet());
			note(new Seen(headers, mac, due, day, count));
		}

		@StreamListener(stream = "relayed", group = "relay")
		@SendTo("orders")
		Message<Order> relay(Message<Order> message) {
			return message;
		}

	}

	static class Once extends Recorder {

		@Inbox(key = "#headers['due']")
		@StreamListener(stream = "orders", group = "g")
		void on(Order order) {
			note(order);
		}

	}

	static class Strict extends Recorder {

		@StreamListener(stream = { "orders", "json" }, group = "g")
		void on(Order order, @Header Optional<Integer> rank) {
			note(order);
		}

	}

	static class Events extends Recorder {

		@StreamListener(stream = "lone", group = "g")
		void lone(Order order, @Header("ce-type") String type) {
			note(order.qty() + " " + type);
		}

		@StreamListener(stream = { "named", "structured", "binary" }, group = "g")
		void named(Placed placed, @Header("ce-source") String source) {
			note(placed.qty() + " " + source);
		}

	}

}
