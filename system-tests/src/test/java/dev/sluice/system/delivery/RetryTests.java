package dev.sluice.system.delivery;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

import dev.sluice.EntryId;
import dev.sluice.FailureOutcome;
import dev.sluice.ListenerErrorHandler;
import dev.sluice.StreamListener;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.system.App;
import dev.sluice.system.Logs;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.system.delivery.Billing.Run;
import dev.sluice.testbed.FaultProxy;

import org.springframework.messaging.Message;

import static dev.sluice.system.delivery.Orders.FAST_RETRY;
import static dev.sluice.system.delivery.Orders.SHORT_LEASE;
import static dev.sluice.system.delivery.Orders.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class RetryTests {

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void aFailedEntryIsRetriedAndItsNeighboursAreAcked(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("1", "2", "3", "4", "5");
		Billing billing = Billing.failing((run) -> run.is("2") && run.attempt() < 3);
		server.app(billing).properties(FAST_RETRY).start();
		orders.add("6");
		eventually(() -> assertThat(billing.succeeded()).containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6"));
		eventually(() -> assertThat(orders.pending()).isZero());
		assertThat(billing.attemptsOf("2")).containsExactly(1, 2, 3);
		assertThat(billing.started()).hasSize(8);
		assertThat(orders.waitingRetries()).isZero();
	}

	@ServerTest
	void delaysGrowAndTheLastFailureIsADeadLetterWithOriginAndCause(TestServer server) {
		Orders orders = new Orders(server);
		String id = server.add("orders", "payload", "bad", "tenant", "acme");
		Billing billing = Billing.failing((run) -> true);
		server.app(billing)
			.properties("sluice.listener.retry.initial-delay=100ms", "sluice.listener.retry.multiplier=3",
					"sluice.listener.retry.max-attempts=3")
			.start();
		eventually(() -> assertThat(orders.deadLetters()).hasSize(1));
		List<Run> runs = billing.runsOf("bad");
		assertThat(runs).hasSize(3);
		assertThat(Duration.between(runs.get(0).at(), runs.get(1).at())).isGreaterThan(Duration.ofMillis(98));
		assertThat(Duration.between(runs.get(1).at(), runs.get(2).at())).isGreaterThan(Duration.ofMillis(298));
		Map<String, String> letter = orders.deadLetters().get(0);
		assertThat(letter).containsEntry("payload", "bad")
			.containsEntry("tenant", "acme")
			.containsEntry("sluice-origin-id", id)
			.containsEntry("sluice-origin-stream", "orders")
			.containsEntry("sluice-origin-group", "billing")
			.containsEntry("sluice-origin-attempts", "3")
			.containsEntry("sluice-cause", "java.lang.IllegalStateException: card declined");
		assertThat(letter.get("sluice-stack-trace")).contains("Billing.bill");
		assertThat(Long.parseLong(letter.get("sluice-failed-at"))).isGreaterThan(EntryId.of(id).millis());
		assertThat(orders.pending()).isZero();
	}

	@ServerTest
	void aRetryLongerThanTheLeaseOutlivesItsInstanceAndComesWhenDue(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("1");
		String[] properties = { "sluice.listener.claim.lease=400ms", "sluice.listener.retry.initial-delay=1500ms",
				"sluice.listener.shutdown-timeout=100ms" };
		FaultProxy proxy = server.proxy();
		Billing first = Billing.failing((run) -> true);
		App app = server.app(first).through(proxy).properties(properties).start();
		eventually(() -> assertThat(orders.waitingRetries()).isOne());
		Orders.crash(app, proxy);
		Billing second = new Billing();
		server.app(second).properties(properties).start();
		eventually(() -> assertThat(second.attemptsOf("1")).containsExactly(2));
		assertThat(Duration.between(first.started.get(0).at(), second.started.get(0).at()))
			.isGreaterThan(Duration.ofMillis(1498));
	}

	@ServerTest
	void waitingRetriesHoldNoSlotAndDoNotHoldUpOthers(TestServer server) {
		Orders orders = new Orders(server);
		orders.addNumbers(300);
		orders.add("good");
		Billing billing = Billing.failing((run) -> !run.is("good"));
		server.app(billing)
			.properties("sluice.listener.retry.initial-delay=4m", "sluice.listener.max-prefetch=10")
			.start();
		eventually(() -> assertThat(billing.succeeded()).containsExactly("good"));
		eventually(() -> assertThat(orders.waitingRetries()).isEqualTo(300));
		assertThat(billing.started()).hasSize(301);
	}

	@RealServerTest
	void aHundredThousandWaitingRetriesCostHealthyEntriesNoCommands(TestServer server) {
		Orders orders = new Orders(server);
		server.call("EVAL",
				"""
						for i = 1, 100000 do
						  redis.call('ZADD', KEYS[2], '9000000000000', 's' .. redis.call('XADD', KEYS[1], '*', 'payload', 'waits'))
						end
						redis.call('XGROUP', 'CREATE', KEYS[1], 'billing', '0')
						redis.call('XREADGROUP', 'GROUP', 'billing', 'sluice-waiting', 'STREAMS', KEYS[1], '>')
						""",
				2, "orders", Orders.RETRIES);
		orders.addNumbers(1000);
		long before = orders.calls("xpending") + orders.calls("xclaim");
		Billing billing = Billing.failing((run) -> run.is("0") && run.attempt() == 1);
		server.app(billing).properties(FAST_RETRY).start();
		eventually(() -> assertThat(billing.succeeded()).hasSize(1000).doesNotContain("waits"));
		assertThat(orders.calls("xpending") + orders.calls("xclaim") - before).isLessThan(500);
		assertThat(orders.waitingRetries()).isEqualTo(100_000);
	}

	@ServerTest
	void anExceptionThatCannotDescribeItselfIsRetriedAndDeadLetteredLikeAnyOther(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("bad", "good");
		Billing billing = new Billing((run) -> {
			if (run.is("bad")) {
				throw new Speechless();
			}
		});
		server.app(billing).properties(FAST_RETRY, "sluice.listener.retry.max-attempts=2").start();
		eventually(() -> assertThat(orders.deadLetters()).singleElement()
			.satisfies((letter) -> assertThat(letter.get("sluice-cause")).contains("Speechless")));
		eventually(() -> assertThat(billing.succeeded()).containsExactly("good"));
		assertThat(billing.attemptsOf("bad")).containsExactly(1, 2);
	}

	@ServerTest
	void anEntryOfTheGreatestSizeCanBeRedriven(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("x".repeat(1024 - "payload".length()));
		AtomicBoolean mended = new AtomicBoolean();
		Billing billing = Billing.failing((run) -> !mended.get());
		StreamAdmin admin = server.app(billing)
			.properties(SHORT_LEASE, "sluice.listener.retry.max-attempts=1", "sluice.streams.orders.max-entry-size=1KB")
			.start()
			.bean(StreamAdmin.class);
		eventually(() -> assertThat(orders.deadLetters()).hasSize(1));
		assertThat(billing.started).hasSize(1);
		mended.set(true);
		admin.redriveAll("orders", "billing");
		eventually(() -> assertThat(billing.succeeded).hasSize(1));
	}

	@ServerTest
	void brokenJsonIsDeadLetteredAtOnceWithItsBytesAndStaysOutOfTheLog(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		byte[] broken = { '{', 's', 'e', 'c', 'r', 'e', 't', (byte) 0xff, 0 };
		orders.add("{\"sku\":\"A\"}");
		server.add("orders", "payload", broken);
		orders.add("{\"sku\":\"B\"}");
		Typed typed = new Typed();
		server.app(typed).start();
		eventually(() -> assertThat(typed.skus).containsExactly("A", "B"));
		eventually(() -> assertThat(orders.pending()).isZero());
		assertThat(orders.deadLetters()).singleElement().satisfies((letter) -> {
			assertThat(letter).containsEntry("sluice-origin-attempts", "1");
			assertThat(letter.get("sluice-cause")).contains("Conversion");
		});
		List<?> letter = (List<?>) ((List<?>) server.callBytes("XRANGE", Orders.DEAD, "-", "+")).get(0);
		assertThat((byte[]) ((List<?>) letter.get(1)).get(1)).isEqualTo(broken);
		assertThat(logs.containing("secret")).isEmpty();
	}

	@ServerTest
	void aListedExceptionIsNotRetriedEvenAsACause(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("1");
		Billing billing = new Billing((run) -> {
			throw new IllegalStateException(new NumberFormatException("no"));
		});
		server.app(billing)
			.properties(FAST_RETRY, "sluice.listener.retry.not-retryable=java.lang.IllegalArgumentException")
			.start();
		eventually(() -> assertThat(orders.deadPayloads()).containsExactly("1"));
		assertThat(billing.started()).hasSize(1);
	}

	@ServerTest
	void anErrorHandlerOverrulesTheOutcomeAndItsOwnFailureChangesNothing(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("again", "drop", "throw");
		Billing billing = Billing.failing((run) -> run.attempt() < 3);
		ListenerErrorHandler errorHandler = (failure) -> switch (failure.field("payload")) {
			case "again" -> FailureOutcome.retryAfter(Duration.ZERO);
			case "drop" -> FailureOutcome.drop();
			default -> throw new IllegalStateException("defect");
		};
		server.app(billing, errorHandler).properties("sluice.listener.retry.max-attempts=1").start();
		eventually(() -> assertThat(billing.attemptsOf("again")).containsExactly(1, 2, 3));
		eventually(() -> assertThat(orders.deadPayloads()).containsExactly("throw"));
		eventually(() -> assertThat(orders.pending()).isZero());
		assertThat(billing.attemptsOf("drop")).containsExactly(1);
	}

	@ServerTest
	void droppingIsLoggedAndLeavesNoDeadLetter(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		String id = orders.add("1").get(0);
		server.app(Billing.failing((run) -> true))
			.properties("sluice.listener.retry.max-attempts=1", "sluice.listener.retry.on-exhausted=drop")
			.start();
		eventually(() -> assertThat(logs.containing("dropped entry " + id)).hasSize(1));
		assertThat(orders.pending()).isZero();
		assertThat(orders.deadLetters()).isEmpty();
	}

	@ServerTest
	void anEntryStaysPendingUntilItsDeadLetterCanBeWritten(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		server.call("SET", Orders.DEAD, "not a stream");
		orders.add("bad", "good");
		Billing billing = Billing.failing((run) -> run.is("bad"));
		server.app(billing).properties("sluice.listener.retry.max-attempts=1").start();
		eventually(() -> assertThat(logs.containing("could not dead-letter")).isNotEmpty()
			.allMatch((line) -> line.contains("WRONGTYPE")));
		eventually(() -> assertThat(billing.succeeded()).containsExactly("good"));
		eventually(() -> assertThat(orders.pending()).isOne());
		server.call("DEL", Orders.DEAD);
		eventually(() -> assertThat(orders.deadPayloads()).containsExactly("bad"));
		assertThat(billing.attemptsOf("bad")).containsExactly(1);
	}

	@ServerTest
	void aServerOutOfMemoryIsStillDrainedAndKeepsWhatCannotBeDeadLettered(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		orders.add("bad", "good");
		server.call("XGROUP", "CREATE", "orders", "billing", "0");
		server.call("CONFIG", "SET", "maxmemory", "1");
		try {
			Billing billing = Billing.failing((run) -> run.is("bad"));
			server.app(billing).properties("sluice.listener.retry.max-attempts=1").start();
			eventually(() -> assertThat(logs.containing("could not dead-letter")).isNotEmpty()
				.allMatch((line) -> line.contains("OOM")));
			eventually(() -> assertThat(billing.succeeded()).containsExactly("good"));
			eventually(() -> assertThat(orders.pending()).isOne());
		}
		finally {
			server.call("CONFIG", "SET", "maxmemory", "0");
		}
		eventually(() -> assertThat(orders.deadPayloads()).containsExactly("bad"));
	}

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void aRedrivenEntryKeepsItsIdStartsItsAttemptsAgainAndCanFailAgain(TestServer server) {
		Orders orders = new Orders(server);
		String id = orders.add("1").get(0);
		AtomicBoolean mended = new AtomicBoolean();
		Billing billing = Billing.failing((run) -> !mended.get());
		StreamAdmin admin = server.app(billing)
			.properties(FAST_RETRY, SHORT_LEASE, "sluice.listener.retry.max-attempts=2")
			.start()
			.bean(StreamAdmin.class);
		eventually(() -> assertThat(orders.deadLetters()).hasSize(1));
		server.call("XTRIM", "orders", "MAXLEN", 0);
		admin.redriveAll("orders", "billing");
		eventually(() -> assertThat(orders.deadLetters()).singleElement()
			.satisfies((letter) -> assertThat(letter).containsEntry("sluice-origin-id", id)));
		mended.set(true);
		admin.redriveAll("orders", "billing");
		eventually(() -> assertThat(billing.succeeded()).containsExactly("1"));
		assertThat(billing.attemptsOf("1")).containsExactly(1, 2, 1, 2, 1);
		assertThat(billing.started).allMatch((run) -> run.id().toString().equals(id));
		eventually(() -> assertThat(server.entries("{orders}:sluice:redrive:billing")).isEmpty());
	}

	@ServerTest
	void aBatchThatThrowsIsHalvedUntilTheBadEntryStandsAlone(TestServer server) {
		Orders orders = new Orders(server);
		orders.addNumbers(20);
		Batches batches = new Batches();
		server.app(batches).properties(FAST_RETRY, "sluice.listener.retry.max-attempts=2").start();
		eventually(() -> assertThat(orders.deadPayloads()).containsExactly("13"));
		eventually(() -> assertThat(orders.pending()).isZero());
		assertThat(batches.handled).hasSize(19).allMatch((run) -> run.attempt() == 1);
		assertThat(Billing.payloads(batches.handled)).doesNotHaveDuplicates();
		assertThat(batches.sizes).startsWith(20, 10, 10);
		assertThat(orders.deadLetters().get(0)).containsEntry("sluice-origin-attempts", "2");
	}

	record Order(String sku) {
	}

	@SuppressWarnings("serial")
	static class Speechless extends RuntimeException {

		@Override
		public String getMessage() {
			throw new IllegalStateException("no template for this message");
		}

	}

	static class Typed {

		final List<String> skus = new CopyOnWriteArrayList<>();

		@StreamListener(stream = "orders", group = "billing")
		void bill(Order order) {
			this.skus.add(order.sku());
		}

	}

	static class Batches {

		final List<Run> handled = new CopyOnWriteArrayList<>();

		final List<Integer> sizes = new CopyOnWriteArrayList<>();

		@StreamListener(stream = "orders", group = "billing", batchSize = "20", batchMaxWait = "100ms")
		void bill(List<Message<String>> batch) {
			List<Run> runs = batch.stream().map(Run::of).toList();
			this.sizes.add(runs.size());
			if (runs.stream().anyMatch((run) -> run.is("13"))) {
				throw new IllegalStateException("unlucky");
			}
			this.handled.addAll(runs);
		}

	}

}
