package dev.sluice.system.listener;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import dev.sluice.Revision;
import dev.sluice.SendOptions;
import dev.sluice.SluiceException;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.StreamType;
import dev.sluice.admin.DeadLetter;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.eventstore.EventRange;
import dev.sluice.eventstore.EventStore;
import dev.sluice.eventstore.RecordedEvent;
import dev.sluice.eventstore.Upcaster;
import dev.sluice.jdbc.StreamOutbox;
import dev.sluice.system.App;
import dev.sluice.system.DatabaseTest;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestDatabase;
import dev.sluice.system.TestServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;

import org.springframework.context.annotation.Bean;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class TypesTests {

	private static final SendOptions KEYED = SendOptions.defaults().withKey("k");

	@Test
	void theJavaOfThePageIsTheCodeOfThisTest() throws IOException {
		String source = Files.readString(Path.of("src/test/java", getClass().getName().replace('.', '/') + ".java"));

		assertThat(
				Pattern.compile("(?s)```java(.*?)```").matcher(Files.readString(Path.of("../docs/types.md"))).results())
			.isNotEmpty()
			.allSatisfy((example) -> assertThat(source).containsIgnoringWhitespaces(example.group(1)));
	}

	@ServerTest
	void anUnwantedTypeIsADeadLetterThatHoldsNoKeyAndABroadcastLogsAndCountsIt(TestServer server, Logs logs) {
		MeterRegistry meters = new SimpleMeterRegistry();
		Shipping shipping = new Shipping();
		Others others = new Others();
		App app = server.app(shipping, others, meters)
			.properties("sluice.listeners.orders-shipping.ordering=key",
					"sluice.listeners.orders-shipping.retry.on-exhausted=hold-key")
			.start();
		app.bean(StreamTemplate.class)
			.sendAll("orders", List.of(new OrderPlaced("1"), new OrderCancelled("1"), new OrderPlaced("2")),
					(order) -> KEYED);
		server.add("orders", "payload", "{\"id\":\"3\"}", "type", "OrderCreated", "sluice-key", "k");

		List<Object> placed = List.of(new OrderPlaced("1"), new OrderPlaced("2"), new OrderPlaced("3"));
		assertThat(shipping.seen(3)).isEqualTo(placed);
		assertThat(others.seen(9)).hasSize(9).hasSameElementsAs(placed);
		for (String group : List.of("shipping", "batch", "dropping")) {
			assertThat(Recorder.deadLetters(server, "orders", group, 1)).singleElement().satisfies((letter) -> {
				assertThat(letter).doesNotContainKey("sluice-holds").containsEntry("sluice-origin-attempts", "1");
				assertThat(letter.get("sluice-cause")).contains("'OrderCancelled'", "OrderPlaced", "order.placed",
						"@StreamType(aliases)", "types = \"*\"", "on-unwanted-type: skip");
			});
		}
		Recorder.await().untilAsserted(() -> {
			assertThat(meters.find("sluice.listener.handling")
				.tag("outcome", "dropped")
				.timers()
				.stream()
				.mapToLong(Timer::count)
				.sum()).isOne();
			assertThat(logs.warnings())
				.anySatisfy((line) -> assertThat(line).contains("orders-broadcast", "dropped", "'OrderCancelled'"));
		});
		StreamAdmin admin = app.bean(StreamAdmin.class);
		DeadLetter letter = admin.deadLetters("orders", "shipping", EntryRange.all()).findFirst().orElseThrow();
		assertThat(letter.payload(OrderCancelled.class)).isEqualTo(new OrderCancelled("1"));
		assertThatThrownBy(() -> letter.payload(OrderPlaced.class)).isInstanceOf(SluiceException.class)
			.hasMessageContainingAll("'OrderCancelled'", "OrderPlaced");
	}

	@ServerTest
	void aProjectionAndTheStoreItselfTakeNoEventForAnother(TestServer server) {
		Shipping shipping = new Shipping();
		EventStore store = server.app(shipping)
			.properties("sluice.event-store.feeds=orders,parcels")
			.start()
			.bean(EventStore.class);
		store.append("orders:1", 0, List.of(new OrderCancelled("1"), new OrderPlaced("2")));
		store.append("parcels:1", 0, List.of(new ExpressParcel()));

		assertThat(shipping.seen(2)).hasSize(2)
			.contains(new OrderPlaced("2"))
			.hasAtLeastOneElementOfType(ExpressParcel.class);
		assertThat(Recorder.deadLetters(server, "orders", "shipping", 1).get(0)).containsEntry("type",
				"OrderCancelled");
		assertThat(server.entries("parcels").get(0)).containsEntry("sluice-supertypes", "{\"Parcel\":1}");
		assertThat(store.read("parcels:1", EventRange.all(), Parcel.class).map(RecordedEvent::payload)).singleElement()
			.isInstanceOf(ExpressParcel.class);
		assertThatThrownBy(() -> store.read("orders:1", EventRange.all(), OrderPlaced.class).toList())
			.hasMessageContainingAll("version 1", "'OrderCancelled'", "OrderPlaced");
		assertThatThrownBy(() -> store.read("parcels:1", EventRange.all(), Elsewhere.Parcel.class).toList())
			.hasMessageContainingAll("'ExpressParcel'", "no such subtype");
	}

	@ServerTest
	void aMessageThatIsAppendedGoesByItsClassAndNotByTheNameThatItCameUnder(TestServer server) {
		Appending appending = new Appending();
		EventStore store = server.app(appending).start().bean(EventStore.class);
		server.add("theirs", "payload", "{\"id\":\"1\"}", "type", "their.name");

		store.append("orders:1", 0, appending.seen(1));
		assertThat(store.read("orders:1", EventRange.all(), OrderPlaced.class).map(RecordedEvent::payload))
			.containsExactly(new OrderPlaced("1"));
	}

	@ServerTest
	void aSubtypeThatTheConsumerLacksIsRefusedWhereUnknownPropertiesAre(TestServer server) {
		server.app(new Relay())
			.properties("spring.jackson.deserialization.fail-on-unknown-properties=true")
			.start()
			.bean(StreamTemplate.class)
			.send("parcels", new ExpressParcel());

		assertThat(Recorder.deadLetters(server, "parcels", "relay", 1).get(0).get("sluice-cause")).contains("'hours'");
	}

	@ServerTest
	void aBacklogThatLackedItsUpcasterIsReadAsDeadLettersAndRedrivenOnceItHasOne(TestServer server) {
		server.add("deposits", "payload", "{\"cents\":150}", "type", "Deposited");
		try (App without = server.app(new Deposits()).start()) {
			assertThat(Recorder.deadLetters(server, "deposits", "ledger", 1).get(0).get("sluice-cause"))
				.contains("Declare an Upcaster from revision 1 of 'Deposited'");
		}
		Deposits deposits = new Deposits();
		DeadDeposits dead = new DeadDeposits();
		App app = server.app(deposits, dead, Steps.class).start();
		StreamAdmin admin = app.bean(StreamAdmin.class);
		Deposited euros = new Deposited(150, "EUR");

		assertThat(dead.seen(1)).containsExactly(euros);
		assertThat(admin.deadLetters("deposits", "ledger", EntryRange.all())).singleElement().satisfies((letter) -> {
			assertThat(letter.payload(Deposited.class)).isEqualTo(euros);
			assertThat(letter.text("payload")).hasValue("{\"cents\":150}");
		});
		assertThat(admin.redriveAll("deposits", "ledger")).isOne();
		app.bean(StreamTemplate.class).send("deposits", new Deposited(1, "USD"));
		assertThat(deposits.seen(2)).containsExactlyInAnyOrder(euros, new Deposited(1, "USD"));
		assertThat(admin.read("deposits", EntryRange.all(), Deposited.class).map(Message::getPayload))
			.containsExactly(euros, new Deposited(1, "USD"));
	}

	@DatabaseTest
	void supertypesAndRevisionOutlastTheOutboxAScheduleADeadLetterARedriveAndForwarding(TestDatabase database,
			TestServer server) {
		Relay relay = new Relay();
		App app = database.app(relay).properties("sluice.outbox.enabled=true").start();
		StreamTemplate streams = app.bean(StreamTemplate.class);
		new TransactionTemplate(app.bean(PlatformTransactionManager.class)).executeWithoutResult((status) -> {
			app.bean(StreamOutbox.class).send("parcels", new ExpressParcel());
			streams.send("parcels", new ExpressParcel());
		});
		streams.schedule("parcels", new ExpressParcel(), Duration.ofMillis(1));
		Map<String, String> label = Map.of("type", "ExpressParcel", "sluice-supertypes", "{\"Parcel\":1}",
				"sluice-event-revision", "2");

		assertThat(Recorder.deadLetters(server, "parcels", "relay", 3))
			.allSatisfy((letter) -> assertThat(letter).containsAllEntriesOf(label));
		relay.open = true;
		app.bean(StreamAdmin.class).redriveAll("parcels", "relay");
		assertThat(Recorder.entries(server, "relayed", 3))
			.allSatisfy((entry) -> assertThat(entry).containsAllEntriesOf(label)
				.containsEntry("payload", "{\"id\":\"a\",\"hours\":24}"));
	}

	@StreamType(value = "order.placed", aliases = "OrderCreated")
	record OrderPlaced(String id) {
	}

	record OrderCancelled(String id) {
	}

	static class Parcel {

		public String id = "a";

	}

	@Revision(2)
	static class ExpressParcel extends Parcel {

		public int hours = 24;

	}

	/** Another application's copy, which knows of no subclass. */
	interface Elsewhere {

		record Parcel(String id) {
		}

	}

	@Revision(2)
	record Deposited(long cents, String currency) {
	}

	static class Steps {

		@Bean
		static Upcaster depositsWereInEuros() {
			return Upcaster.of("Deposited", 1, (json) -> json.put("currency", "EUR"));
		}

	}

	static class Shipping extends Recorder {

		@StreamListener(stream = "orders", group = "shipping")
		void ship(OrderPlaced order) {
			note(order);
		}

		@StreamListener(stream = "parcels", group = "routing")
		void route(Parcel parcel) {
			note(parcel);
		}

	}

	static class Others extends Recorder {

		@StreamListener(stream = "orders", broadcast = true, startFrom = "earliest")
		@StreamListener(stream = "orders", group = "dropping", onExhausted = "drop")
		void on(OrderPlaced order) {
			note(order);
		}

		@StreamListener(stream = "orders", group = "batch")
		void on(List<OrderPlaced> orders) {
			orders.forEach(this::note);
		}

	}

	static class Appending extends Recorder {

		@StreamListener(stream = "theirs", group = "g", types = "their.name")
		void on(Message<OrderPlaced> order) {
			note(order);
		}

	}

	static class Deposits extends Recorder {

		@StreamListener(stream = "deposits", group = "ledger")
		void on(Deposited deposit) {
			note(deposit);
		}

	}

	static class DeadDeposits extends Recorder {

		@StreamListener(stream = "deposits", group = "audit", deadLettersOf = "ledger")
		void on(Deposited deposit) {
			note(deposit);
		}

	}

	static class Relay {

		volatile boolean open;

		@SendTo("relayed")
		@StreamListener(stream = "parcels", group = "relay", maxAttempts = "1")
		Message<Elsewhere.Parcel> relay(Message<Elsewhere.Parcel> parcel) {
			if (!this.open) {
				throw new IllegalStateException("Closed");
			}
			return parcel;
		}

	}

}
