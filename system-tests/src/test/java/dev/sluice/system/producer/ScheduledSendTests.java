package dev.sluice.system.producer;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.sluice.ScheduledSend;
import dev.sluice.SendOptions;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.system.App;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.testbed.FaultProxy;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

import static dev.sluice.system.producer.Sends.OPTIONS;
import static dev.sluice.system.producer.Sends.numbers;
import static dev.sluice.system.producer.Sends.once;
import static dev.sluice.system.producer.Sends.payloads;
import static dev.sluice.system.producer.Sends.template;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class ScheduledSendTests {

	private static final String SCHEDULE = "{orders}:sluice:schedule";

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void anEntryIsAppendedUnchangedAndNeverEarly(TestServer server) {
		StreamTemplate streams = template(server.app());
		byte[] payload = { '3', ':', 0, (byte) 0xFF, '\r', '\n' };
		SendOptions options = OPTIONS.withKey("4711").withHeader("empty", "");
		long start = streams.send("orders", payload, options).millis();
		streams.schedule("orders", payload, Instant.ofEpochMilli(start + 300), options);
		streams.schedule("orders", payload, Duration.ofMillis(300), options);
		await().until(() -> server.callLong("XLEN", "orders") == 3);
		assertThat(server.callList("XRANGE", "orders", start + 300, "+")).hasSize(2);
		assertThat((List<?>) server.callBytes("XRANGE", "orders", "-", "+"))
			.extracting((entry) -> Arrays.deepToString(((List<?>) ((List<?>) entry).get(1)).toArray()))
			.hasSize(3)
			.satisfies((fields) -> assertThat(Set.copyOf(fields)).hasSize(1));
		assertThat(server.callLong("EXISTS", SCHEDULE, "{orders}:sluice:scheduled")).isZero();
		assertThatIllegalArgumentException()
			.isThrownBy(() -> streams.schedule("orders", "x", Duration.ZERO, once("e-1")));
	}

	@ServerTest
	void severalInstancesAppendEachEntryOnceAndInOrder(TestServer server) {
		StreamTemplate streams = template(server.app());
		template(server.app()).send("orders", "0");
		Instant when = Instant.now().plusMillis(700);
		numbers(1, 250).forEach((number) -> streams.schedule("orders", number, when));
		await().until(() -> server.callLong("EXISTS", SCHEDULE) == 0);
		assertThat(payloads(server, "orders")).isEqualTo(numbers(0, 250));
	}

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void anyInstanceCanCancelAnEntryUntilItIsAppended(TestServer server) {
		StreamTemplate streams = template(server.app(), "sluice.streams.orders.partitions=4");
		ScheduledSend reminder = streams.schedule("orders", "reminder", Duration.ofHours(24));
		boolean withdrawn = streams.cancel(ScheduledSend.of(reminder.stream(), reminder.id()));
		assertThat(withdrawn).isTrue();
		assertThat(template(server.app()).cancel(streams.schedule("orders", "other", Duration.ofHours(1)))).isTrue();
		ScheduledSend past = streams.schedule("orders", "past", Instant.MIN, OPTIONS.withKey("123456789"));
		assertThat(streams.cancel(reminder)).isFalse();
		await().until(() -> payloads(server, "orders:sluice-p2").equals(List.of("past")));
		assertThat(streams.cancel(past)).isFalse();
		for (int partition = 0; partition < 4; partition++) {
			assertThat(server.callLong("EXISTS", "{orders:sluice-p" + partition + "}:sluice:scheduled")).isZero();
		}
	}

	@ServerTest
	void anEntryOutlastsRestartsAndIsAppendedByAnInstanceThatOnlyListens(TestServer server) {
		ScheduledSend scheduled;
		try (App app = server.app().start()) {
			scheduled = app.bean(StreamTemplate.class).schedule("orders", "reminder", Duration.ofHours(1));
		}
		server.restart();
		// The hour passes
		server.call("ZADD", SCHEDULE, 0, scheduled.id());
		Reminders reminders = new Reminders();
		server.app(reminders).start();
		await().until(() -> reminders.received.equals(List.of("reminder")));
	}

	@ServerTest
	void lostRepliesNeitherDoubleAnEntryNorMisreportACancellation(TestServer server) {
		FaultProxy proxy = server.proxy();
		StreamTemplate streams = template(server.app().through(proxy));
		streams.cancel(streams.schedule("orders", "warm-up", Duration.ofHours(1)));
		ScheduledSend reminder = streams.schedule("orders", "reminder", Duration.ofHours(1));
		CompletableFuture<Void> lost = proxy.loseReplyTo("EVALSHA");
		assertThat(streams.cancel(reminder)).isTrue();
		assertThat(lost).succeedsWithin(Duration.ofSeconds(30));

		// Another instance appends the entry before its sender can repeat the request
		template(server.app()).send("orders", "first");
		streams.cancel(streams.schedule("orders", "warm-up", Duration.ofHours(1)));
		proxy.refuseConnections();
		lost = proxy.loseReplyTo("EVALSHA");
		CompletableFuture<ScheduledSend> scheduling = CompletableFuture
			.supplyAsync(() -> streams.schedule("orders", "now", Duration.ZERO));
		assertThat(lost).succeedsWithin(Duration.ofSeconds(30));
		await().pollDelay(Duration.ofMillis(100)).until(() -> server.callLong("EXISTS", SCHEDULE) == 0);
		proxy.acceptConnections();
		assertThat(scheduling).succeedsWithin(Duration.ofSeconds(30));
		await().until(() -> server.callLong("EXISTS", SCHEDULE) == 0);
		assertThat(payloads(server, "orders")).containsExactly("first", "now");
	}

	@ServerTest
	void anEntryThatCannotBeAppendedWaitsAndTheLogSaysWhy(TestServer server, Logs logs) {
		ScheduledSend scheduled = template(server.app()).schedule("orders", "reminder", Duration.ofHours(1));
		server.call("SET", "orders", "not a stream");
		server.call("ZADD", SCHEDULE, 0, scheduled.id());
		await().until(() -> !logs.containing("Scheduled entries of stream 'orders'").isEmpty());
		assertThat(logs.containing("Scheduled entries")).singleElement().asString().contains("WRONGTYPE");
		server.call("DEL", "orders");
		await().until(() -> payloads(server, "orders").equals(List.of("reminder")));
	}

	private static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(30));
	}

	static final class Reminders {

		final List<String> received = new CopyOnWriteArrayList<>();

		@StreamListener(stream = "orders", group = "reminders")
		void remind(String reminder) {
			this.received.add(reminder);
		}

	}

}
