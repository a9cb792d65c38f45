package dev.sluice.system.events;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

import dev.sluice.Revision;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.admin.DeadLetter;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.eventstore.EventRange;
import dev.sluice.eventstore.EventStore;
import dev.sluice.eventstore.HistoryException.Reason;
import dev.sluice.eventstore.RecordedEvent;
import dev.sluice.eventstore.Upcaster;
import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.system.events.Bank.Deposited;
import dev.sluice.system.events.Bank.Event;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;

import org.springframework.messaging.handler.annotation.Header;
import org.springframework.util.Assert;

import static dev.sluice.system.events.Bank.ACCOUNT;
import static dev.sluice.system.events.Bank.STREAM;
import static dev.sluice.system.events.Bank.assertRefused;
import static dev.sluice.system.events.Bank.deposits;
import static dev.sluice.system.events.Bank.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class FeedTests {

	private static final String FEED = "sluice.event-store.feeds=account";

	@ServerTest(also = Topology.CLUSTER)
	void aProjectionGetsEachAggregateInOrderShowsItsLagAndIsRebuilt(TestServer server) {
		MeterRegistry meters = new SimpleMeterRegistry();
		Projection projection = new Projection();
		App app = server.app(projection, meters).properties(FEED, "sluice.metrics.sample-interval=100ms").start();
		EventStore store = app.bean(EventStore.class);
		ListenerHandle listener = app.bean(StreamListenerRegistry.class).listener("account-view");
		List<String> streams = IntStream.range(0, 4).mapToObj((id) -> "{account}:" + id).toList();
		for (long version = 0; version < 20; version += 2) {
			for (String stream : streams) {
				store.append(stream, version, deposits(version + 1, version + 2));
			}
		}
		eventually(() -> assertThat(projection.seen.values()).hasSize(4).containsOnly(deposits(1, 20)));
		assertThat(projection.seen).containsOnlyKeys(streams);

		listener.stop().join();
		streams.forEach((stream) -> store.append(stream, 20, deposits(21, 21)));
		eventually(
				() -> assertThat(meters.find("sluice.group.lag").tag("group", "view").gauges()).extracting(Gauge::value)
					.containsExactly(4.0));

		assertThatThrownBy(() -> store.resetProjection("account", "veiw")).hasMessageContaining("no group 'veiw'");
		store.resetProjection("account", "view");
		projection.seen.clear();
		listener.start().join();
		eventually(() -> assertThat(projection.seen.values()).hasSize(4).containsOnly(deposits(1, 21)));

		server.call("XTRIM", "account", "MAXLEN", 80);
		assertRefused(Reason.FEED_INCOMPLETE, 0, () -> store.resetProjection("account", "view"));
		assertThat(app.bean(StreamAdmin.class).group("account", "view")).isPresent();
	}

	@RealServerTest(Topology.CLUSTER)
	void onClusterAnAggregateWithAFeedNeedsItsHashTag(TestServer server) {
		EventStore store = Bank.store(server, FEED);
		assertThatThrownBy(() -> store.append(STREAM, 0, deposits(1, 1))).hasMessageContaining("Name it {account}:42");
		assertThat(server.callLong("EXISTS", STREAM)).isZero();
	}

	@ServerTest
	void whatWasWrittenWithoutTheFeedReachesItFirstAndOnce(TestServer server) throws Exception {
		EventStore without = Bank.store(server);
		EventStore with = Bank.store(server, FEED);
		without.append(STREAM, 0, deposits(1, 600));
		with.append(STREAM, 600, deposits(601, 601));
		without.append(STREAM, 601, deposits(602, 602));
		with.append(STREAM, 602, List.of());
		without.append(STREAM, 602, deposits(603, 603));
		with.compact(ACCOUNT, STREAM);
		with.close(STREAM, 603);
		String export = ArchiveTests.export(with, STREAM);
		with.remove(STREAM);
		ArchiveTests.restore(with, export);
		assertThat(server.entries("account"))
			.extracting((entry) -> entry.get("sluice-event-version") + entry.get("payload"))
			.isEqualTo(IntStream.rangeClosed(1, 603).mapToObj((n) -> n + "{\"cents\":" + n + "}").toList());
		server.call("XGROUP", "CREATE", "account", "view", "$");
		with.resetProjection("account", "view");

		without.append("account:7", 0, deposits(1, 2));
		without.compact(ACCOUNT, "account:7");
		with.append("account:7", 2, deposits(3, 3));
		assertRefused(Reason.FEED_INCOMPLETE, 0, () -> with.resetProjection("account", "view"));

		// A feed that takes no more IDs does not make a written append look failed
		server.call("XADD", "account", "18446744073709551615-18446744073709551615", "payload", "last");
		assertThat(with.append("account:7", 3, deposits(4, 4))).isEqualTo(4);
		assertThatThrownBy(() -> with.append("account:7", 4, deposits(5, 5))).hasMessageContaining("was not written");
		assertThat(with.version("account:7")).isEqualTo(4);
	}

	@ServerTest
	void upcastersCarryOldEventsForwardForReadersAndListenersAlike(TestServer server) {
		EventStore old = Bank.store(server, FEED);
		old.append(STREAM, 0,
				List.of(new Deposited(150), new Credited(new BigDecimal("0.10"), "USD"), new Deposited(-1)));
		assertThat(server.entries(STREAM).get(1)).containsEntry("sluice-event-revision", "3");
		assertThatThrownBy(() -> old.read(STREAM, EventRange.all().from(2), Stale.Credited.class).toList())
			.hasMessageContainingAll("version 2", "revision 3", "newer application");
		old.append("account:7", 0, List.of(new Stale.Credited(BigDecimal.ONE)));

		Upcaster toAmount = Upcaster.of("Deposited", 1, (json) -> {
			long cents = ((Number) json.remove("cents")).longValue();
			Assert.isTrue(cents > 0, "Not a deposit");
			json.put("amount", BigDecimal.valueOf(cents, 2));
		}).renamingTo("Credited");
		Credits credits = new Credits();
		App app = server.app(credits, toAmount, Upcaster.of("Credited", 2, (json) -> json.put("currency", "EUR")))
			.start();
		EventStore store = app.bean(EventStore.class);
		List<Credited> expected = List.of(new Credited(new BigDecimal("1.50"), "EUR"),
				new Credited(new BigDecimal("0.10"), "USD"));

		assertThat(store.read(STREAM, EventRange.all().upTo(2), Credited.class).map(RecordedEvent::payload))
			.isEqualTo(expected);
		assertThatThrownBy(() -> store.read(STREAM, EventRange.all(), Credited.class).toList())
			.hasMessageContainingAll("version 3", "upcaster from revision 1 of 'Deposited' failed");
		assertThatThrownBy(() -> store.read("account:7", EventRange.all(), Credited.class).toList())
			.hasMessageContaining("Declare an Upcaster from revision 1");
		eventually(() -> {
			assertThat(credits.seen).isEqualTo(expected);
			assertThat(app.bean(StreamAdmin.class)
				.deadLetters("account", "credits", EntryRange.all())
				.map(DeadLetter::cause))
				.satisfiesExactlyInAnyOrder((cause) -> assertThat(cause).contains("Not a deposit"),
						(cause) -> assertThat(cause).contains("Declare an Upcaster"));
		});
		assertThat(server.entries("{account}:sluice:dead:credits")).extracting((letter) -> letter.get("payload"))
			.contains("{\"cents\":-1}");
	}

	@Revision(3)
	record Credited(BigDecimal amount, String currency) {
	}

	interface Stale {

		record Credited(BigDecimal amount) {
		}

	}

	static class Credits {

		final List<Credited> seen = new CopyOnWriteArrayList<>();

		@StreamListener(stream = "account", group = "credits", types = "Credited")
		void on(Credited event) {
			this.seen.add(event);
		}

	}

	static class Projection {

		final Map<String, List<Event>> seen = new ConcurrentHashMap<>();

		private final AtomicBoolean failed = new AtomicBoolean();

		@StreamListener(stream = "account", group = "view", ordering = "key", concurrency = "4", startFrom = "latest",
				retryInitialDelay = "20ms")
		void on(Event event, @Header(StreamHeaders.KEY) String stream,
				@Header(StreamHeaders.EVENT_VERSION) long version, @Header(StreamHeaders.EVENT_TIME) Instant time) {
			assertThat(event).isEqualTo(new Deposited(version));
			assertThat(time).isAfter("2020-01-01T00:00:00Z");
			if (version == 3 && !this.failed.getAndSet(true)) {
				throw new IllegalStateException("The view is away");
			}
			this.seen.computeIfAbsent(stream, (key) -> new CopyOnWriteArrayList<>()).add(event);
		}

	}

}
