package dev.sluice.system.delivery;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

import dev.sluice.Acknowledgment;
import dev.sluice.SendOptions;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.admin.DeadLetter;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.system.App;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.system.delivery.Billing.Run;
import dev.sluice.testbed.FaultProxy;

import org.springframework.messaging.Message;

import static dev.sluice.system.delivery.Orders.FAST_RETRY;
import static dev.sluice.system.delivery.Orders.SHORT_LEASE;
import static dev.sluice.system.delivery.Orders.eventually;
import static dev.sluice.system.delivery.Orders.throughout;
import static org.assertj.core.api.Assertions.assertThat;

class OrderingTests {

	private static final String ORDERED = "sluice.listener.ordering=key";

	private static final String SLOW_RETRY = "sluice.listener.retry.initial-delay=4m";

	private final CountDownLatch gate = new CountDownLatch(1);

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void keysOfOnePartitionRunInParallelAndEachKeepsItsOrder(TestServer server) {
		new Orders(server).addKeyed("a1", "a2", "a3", "b1", "b2", "c1", "c2");
		Billing billing = new Billing((run) -> this.gate.await());
		server.app(billing).properties(ORDERED, "sluice.listener.concurrency=8").start();
		throughout(200, () -> assertThat(billing.started()).containsExactlyInAnyOrder("a1", "b1", "c1"));
		this.gate.countDown();
		eventually(() -> assertThat(billing.succeeded()).hasSize(7)
			.containsSubsequence("a1", "a2", "a3")
			.containsSubsequence("b1", "b2"));
	}

	@ServerTest
	void aRetryHoldsBackItsOwnKeyAloneThroughACrash(TestServer server) {
		Orders orders = new Orders(server);
		orders.addKeyed("a1", "a2", "b1", "a3", "b2");
		FaultProxy proxy = server.proxy();
		Billing first = Billing.failing((run) -> run.is("a1"));
		App app = server.app(first)
			.through(proxy)
			.properties(ORDERED, SLOW_RETRY, SHORT_LEASE, "sluice.listener.shutdown-timeout=100ms")
			.start();
		eventually(() -> assertThat(server.callLong("ZCARD", Orders.BLOCKED)).isEqualTo(3));
		eventually(() -> assertThat(first.succeeded()).containsExactly("b1", "b2"));
		eventually(() -> assertThat(orders.pending()).isEqualTo(3));
		Orders.crash(app, proxy);
		orders.addKeyed("a4", "b3");
		Billing second = new Billing();
		server.app(second).properties(ORDERED, SHORT_LEASE).start();
		throughout(200, () -> assertThat(second.started()).containsExactly("b3"));
		server.call("ZADD", Orders.RETRIES, 0, server.callList("ZRANGE", Orders.RETRIES, 0, 0).get(0));
		eventually(() -> assertThat(second.succeeded()).containsExactly("b3", "a1", "a2", "a3", "a4"));
		assertThat(second.started).extracting(Run::attempt).containsExactly(1, 2, 1, 1, 1);
		assertThat(second.started.get(0).token()).isGreaterThan(first.started.get(0).token());
		eventually(() -> assertThat(orders.pending()).isZero());
		assertThat(server.callLong("EXISTS", Orders.BLOCKED, Orders.RETRIES)).isZero();
	}

	@ServerTest
	void aKeyGoesOnOnceItsEntryIsDeadLettered(TestServer server) {
		Orders orders = new Orders(server);
		orders.addKeyed("a1", "a2", "a3");
		Billing billing = Billing.failing((run) -> run.is("a1"));
		server.app(billing)
			.properties(ORDERED, FAST_RETRY, "sluice.listener.retry.max-attempts=2", "sluice.listener.concurrency=4")
			.start();
		eventually(() -> assertThat(billing.started()).containsExactly("a1", "a1", "a2", "a3"));
		assertThat(orders.deadPayloads()).containsExactly("a1");
	}

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void aHeldKeyWaitsUntilItsDeadLetterIsRedrivenOrDeleted(TestServer server) {
		Orders orders = new Orders(server);
		orders.addKeyed("a1", "a2", "b1", "b2", "c1");
		AtomicBoolean mended = new AtomicBoolean();
		Billing billing = Billing.failing((run) -> !mended.get() && (run.is("a1") || run.is("b1")));
		StreamAdmin admin = server.app(billing)
			.properties(ORDERED, SHORT_LEASE, "sluice.listener.retry.max-attempts=1",
					"sluice.listener.retry.on-exhausted=hold-key")
			.start()
			.bean(StreamAdmin.class);
		throughout(600, () -> assertThat(billing.started()).containsExactly("a1", "b1", "c1"));
		admin.redriveAll("orders", "billing");
		eventually(() -> assertThat(orders.deadPayloads()).containsExactlyInAnyOrder("a1", "b1"));
		assertThat(billing.succeeded()).containsExactly("c1");
		mended.set(true);
		for (DeadLetter letter : admin.deadLetters("orders", "billing", EntryRange.all()).toList()) {
			if (letter.fields().get("payload")[0] == 'a') {
				admin.redrive("orders", "billing", letter.address());
			}
			else {
				admin.deleteDeadLetter("orders", "billing", letter.address());
			}
		}
		eventually(() -> assertThat(billing.succeeded()).containsExactlyInAnyOrder("c1", "a1", "a2", "b2")
			.containsSubsequence("a1", "a2"));
		eventually(() -> assertThat(server.callLong("EXISTS", Orders.BLOCKED)).isZero());
	}

	@ServerTest
	void aKeyIsFreedWhenTheEntryThatBlocksItIsDeleted(TestServer server) {
		Orders orders = new Orders(server);
		String head = orders.addKeyed("a1", "a2").get(0);
		Billing billing = Billing.failing((run) -> run.is("a1"));
		server.app(billing).properties(ORDERED, SLOW_RETRY, SHORT_LEASE).start();
		eventually(() -> assertThat(server.callLong("ZCARD", Orders.BLOCKED)).isEqualTo(2));
		server.call("XDEL", "orders", head);
		server.call("ZADD", Orders.RETRIES, 0, server.callList("ZRANGE", Orders.RETRIES, 0, 0).get(0));
		eventually(() -> assertThat(billing.succeeded()).containsExactly("a2"));
		eventually(() -> assertThat(orders.pending()).isZero());
	}

	@ServerTest
	void aBlockedKeyStopsThePartitionAtItsLimitAndSaysSo(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		List<String> payloads = Orders.numbers(200).stream().map((number) -> "a" + number).toList();
		payloads.forEach(orders::addKeyed);
		Billing billing = Billing.failing((run) -> run.is("a0") && run.attempt() == 1);
		server.app(billing)
			.properties(ORDERED, SLOW_RETRY, SHORT_LEASE, "sluice.listener.max-blocked=50",
					"sluice.listener.max-prefetch=10")
			.start();
		eventually(() -> assertThat(logs.containing("stops reading")).hasSize(1));
		throughout(200, () -> assertThat(orders.pending()).isBetween(50L, 80L));
		server.call("ZADD", Orders.RETRIES, 0, server.callList("ZRANGE", Orders.RETRIES, 0, 0).get(0));
		eventually(() -> assertThat(billing.succeeded()).isEqualTo(payloads));
	}

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void aNewOwnerFinishesWhatIsPendingInOrderBeforeAnythingNew(TestServer server) {
		Orders orders = new Orders(server);
		orders.addKeyed("a1", "a2", "a3", "a4", "a5");
		orders.readAs("zebra", 1);
		orders.readAs("aardvark", 2);
		orders.readAs("zebra", 1);
		Billing billing = new Billing();
		server.app(billing).properties(ORDERED, "sluice.listener.concurrency=4").start();
		eventually(() -> assertThat(billing.started()).containsExactly("a1", "a2", "a3", "a4", "a5"));
	}

	@ServerTest
	void anEntryThatAStrayReadTookIsRecoveredBeforeItsSuccessor(TestServer server) {
		Orders orders = new Orders(server);
		orders.addKeyed("a1");
		Billing billing = new Billing();
		server.app(billing).properties(ORDERED).start();
		eventually(() -> assertThat(billing.succeeded).hasSize(1));
		server.call("EVAL", """
				redis.call('XADD', KEYS[1], '*', 'payload', 'a2', 'sluice-key', 'a')
				redis.call('XREADGROUP', 'GROUP', 'billing', 'deposed', 'STREAMS', KEYS[1], '>')
				redis.call('XADD', KEYS[1], '*', 'payload', 'a3', 'sluice-key', 'a')
				""", 1, "orders");
		eventually(() -> assertThat(billing.started()).containsExactly("a1", "a2", "a3"));
		assertThat(billing.started).allMatch((run) -> run.attempt() == 1);
	}

	@ServerTest
	void aServerOutOfMemoryIsStillDrainedInOrder(TestServer server) {
		Orders orders = new Orders(server);
		orders.addKeyed("a1", "a2");
		server.call("XGROUP", "CREATE", "orders", "billing", "0");
		server.call("CONFIG", "SET", "maxmemory", "1");
		Billing billing = new Billing();
		server.app(billing).properties(ORDERED).start();
		eventually(() -> assertThat(billing.succeeded()).containsExactly("a1", "a2"));
		eventually(() -> assertThat(orders.pending()).isZero());
	}

	@ServerTest
	void theKeyCanComeFromAFieldOfForeignEntries(TestServer server) {
		server.add("orders", "payload", "a1", "customer", "a");
		server.add("orders", "payload", "a2", "customer", "a");
		server.add("orders", "payload", "b1", "customer", "b");
		Billing billing = Billing.failing((run) -> run.is("a1"));
		server.app(billing).properties(ORDERED, SLOW_RETRY, "sluice.listener.key-field=customer").start();
		throughout(200, () -> assertThat(billing.started()).containsExactly("a1", "b1"));
	}

	@ServerTest
	void orderHoldsForBatchAsyncAndManualListenersThatFailAtRandom(TestServer server) {
		Kinds kinds = new Kinds();
		App app = server.app(kinds)
			.properties(ORDERED, "sluice.listener.retry.initial-delay=1ms", "sluice.listener.concurrency=4")
			.start();
		app.bean(StreamTemplate.class)
			.sendAll("orders", Orders.numbers(400),
					(number) -> SendOptions.defaults().withKey("k" + Integer.parseInt(number) % 10));
		for (String kind : List.of("batch", "async", "manual")) {
			eventually(() -> assertThat(kinds.succeeded.get(kind)).as(kind).hasSize(400));
			assertThat(
					kinds.succeeded.get(kind).stream().collect(Collectors.groupingBy((number) -> number % 10)).values())
				.as(kind)
				.allSatisfy((ofOneKey) -> assertThat(ofOneKey).isSorted());
		}
	}

	static class Kinds {

		final Map<String, List<Integer>> succeeded = Map.of("batch", new CopyOnWriteArrayList<>(), "async",
				new CopyOnWriteArrayList<>(), "manual", new CopyOnWriteArrayList<>());

		@StreamListener(stream = "orders", group = "batch", batchSize = "8", batchMaxWait = "5ms")
		void batch(List<Message<String>> batch) {
			batch.forEach(Kinds::failSome);
			batch.forEach((message) -> succeed("batch", message));
		}

		@StreamListener(stream = "orders", group = "async")
		CompletableFuture<Void> async(Message<String> message) {
			return CompletableFuture.runAsync(() -> {
				failSome(message);
				succeed("async", message);
			}, CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS));
		}

		@StreamListener(stream = "orders", group = "manual", ackMode = "manual")
		void manual(Message<String> message, Acknowledgment acknowledgment) {
			CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS).execute(() -> {
				if (fails(message)) {
					acknowledgment.nack(Duration.ZERO);
					return;
				}
				succeed("manual", message);
				acknowledgment.ack();
			});
		}

		private void succeed(String kind, Message<String> message) {
			this.succeeded.get(kind).add(Integer.parseInt(message.getPayload()));
		}

		private static void failSome(Message<String> message) {
			if (fails(message)) {
				throw new IllegalStateException("flaky");
			}
		}

		private static boolean fails(Message<String> message) {
			Run run = Run.of(message);
			return run.attempt() == 1 && new SplittableRandom(Integer.parseInt(run.payload())).nextInt(10) == 0;
		}

	}

}
