package dev.sluice.system.delivery;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import dev.sluice.ListenerState;
import dev.sluice.listener.ListenerEndpoint;
import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.testbed.FaultProxy;

import org.springframework.context.SmartLifecycle;

import static dev.sluice.system.delivery.Orders.eventually;
import static dev.sluice.system.delivery.Orders.throughout;
import static org.assertj.core.api.Assertions.assertThat;

class ShutdownTests {

	private static final String LONG_LEASE = "sluice.listener.claim.lease=10m";

	private final CountDownLatch gate = new CountDownLatch(1);

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void aRunningHandlerFinishesAndUnstartedEntriesGoElsewhereAtOnceAtNoCost(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		orders.addNumbers(300);
		Billing closing = new Billing((run) -> this.gate.await(run.is("250") ? 60 : 0, TimeUnit.SECONDS));
		App app = server.app(closing).properties(LONG_LEASE).start();
		eventually(() -> assertThat(closing.started()).contains("250"));
		CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close, (task) -> new Thread(task).start());
		Billing other = new Billing();
		server.app(other).properties(LONG_LEASE).start();
		eventually(() -> assertThat(other.succeeded).hasSize(49).allMatch((run) -> run.attempt() == 1));
		assertThat(closed).isNotDone();
		this.gate.countDown();
		closed.join();
		assertThat(closing.succeeded()).hasSize(251).endsWith("250");
		eventually(() -> assertThat(orders.pending()).isZero());
		assertThat(logs.warnings()).isEmpty();
	}

	@ServerTest
	void theDrainIsAwaitedThoughALifecycleBeanDependsOnTheRegistry(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("1");
		Billing billing = new Billing((run) -> this.gate.await());
		App app = server.app(billing, Dependent.class).start();
		ListenerHandle listener = app.bean(StreamListenerRegistry.class).listener("orders-billing");
		eventually(() -> assertThat(billing.started()).hasSize(1));
		CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close, (task) -> new Thread(task).start());
		eventually(() -> assertThat(listener.state()).isEqualTo(ListenerState.STOPPING));
		this.gate.countDown();
		closed.join();
		assertThat(orders.pending()).isZero();
	}

	@ServerTest
	void allListenersDrainAtOnceAndSpringsOwnTimeLimitDoesNotCutThatShort(TestServer server) {
		App app = server.app().properties("spring.lifecycle.timeout-per-shutdown-phase=1ms").start();
		CountDownLatch started = new CountDownLatch(3);
		CompletableFuture<Void> finish = new CompletableFuture<>();
		List<ListenerHandle> listeners = Stream.of("a", "b", "c")
			.map((group) -> app.bean(StreamListenerRegistry.class)
				.register(ListenerEndpoint.of("work", group), String.class, (message) -> {
					started.countDown();
					finish.join();
				}))
			.toList();
		server.add("work", "payload", "x");
		eventually(() -> assertThat(started.getCount()).isZero());
		CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close, (task) -> new Thread(task).start());
		eventually(() -> assertThat(listeners).extracting(ListenerHandle::state).containsOnly(ListenerState.STOPPING));
		finish.complete(null);
		closed.join();
		assertThat(listeners).allSatisfy((listener) -> assertThat(server.pending("work", listener.group())).isZero());
	}

	@ServerTest
	void aBlockedReadDoesNotKeepWhatItsOwnListenerGivesBack(TestServer server) {
		FaultProxy proxy = server.proxy();
		App app = startBusyAndBlocked(server, proxy, 260);
		proxy.withholdCloses();
		assertTakenOverDuringTheDrain(server, app, Orders.numbers(260).subList(251, 260));
	}

	@ServerTest
	void anEntryOfAnUnansweredReadDoesNotWaitForTheRunningHandler(TestServer server) {
		App app = startBusyAndBlocked(server, server.proxy(), 251);
		server.call("MULTI");
		server.call("XADD", "orders", "*", "payload", "unseen");
		server.call("XREADGROUP", "GROUP", "billing", "closing", "STREAMS", "orders", ">");
		server.call("EXEC");
		assertTakenOverDuringTheDrain(server, app, List.of("unseen"));
	}

	@ServerTest
	void anIdleListenerDoesNotWaitForItsBlockedRead(TestServer server, Logs logs) {
		FaultProxy proxy = server.proxy();
		App app = server.app(new Billing()).through(proxy).start();
		eventually(() -> assertThat(server.callString("INFO", "clients")).contains("blocked_clients:1"));
		app.close();
		eventually(() -> assertThat(proxy.openConnections()).isZero());
		assertThat(new Orders(server).consumers()).isEmpty();
		assertThat(logs.warnings()).isEmpty();
	}

	@ServerTest
	void aStoppedListenerTakesNoEntryHoweverLateTheServerHearsOfIt(TestServer server) {
		Orders orders = new Orders(server);
		FaultProxy proxy = server.proxy();
		App app = server.app(new Billing()).through(proxy).properties(LONG_LEASE).start();
		eventually(() -> assertThat(server.callString("INFO", "clients")).contains("blocked_clients:1"));
		proxy.withholdCloses();
		Orders.listener(app).stop().join();
		orders.add("late");
		assertThat(orders.pending()).isZero();
	}

	@ServerTest
	void aHandlerThatOutlastsTheDrainIsInterruptedAndItsEntryCostsNoAttempt(TestServer server) {
		new Orders(server).add("1");
		Billing closing = new Billing((run) -> this.gate.await());
		App app = server.app(closing)
			.properties("sluice.listener.shutdown-timeout=1200ms", "sluice.listener.retry.max-attempts=1")
			.start();
		eventually(() -> assertThat(closing.started).hasSize(1));
		app.close();
		Billing other = new Billing();
		server.app(other).start();
		eventually(() -> assertThat(other.attemptsOf("1")).containsExactly(1));
	}

	/**
	 * Starts a listener that hangs in entry 250, with a read that has long been blocked.
	 */
	private App startBusyAndBlocked(TestServer server, FaultProxy proxy, int entries) {
		new Orders(server).addNumbers(entries);
		Billing closing = new Billing((run) -> this.gate.await(run.is("250") ? 60 : 0, TimeUnit.SECONDS));
		App app = server.app(closing)
			.through(proxy)
			.properties(LONG_LEASE, "sluice.listener.consumer-name=closing")
			.start();
		eventually(() -> assertThat(closing.started()).contains("250"));
		throughout(100, () -> assertThat(server.callString("INFO", "clients")).contains("blocked_clients:1"));
		return app;
	}

	private void assertTakenOverDuringTheDrain(TestServer server, App app, List<String> payloads) {
		CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close, (task) -> new Thread(task).start());
		Billing other = new Billing();
		server.app(other).properties(LONG_LEASE).start();
		eventually(() -> assertThat(other.succeeded()).containsAll(payloads));
		assertThat(other.succeeded).hasSameSizeAs(payloads).allMatch((run) -> run.attempt() == 1);
		assertThat(closed).isNotDone();
		this.gate.countDown();
		closed.join();
	}

	record Dependent(StreamListenerRegistry registry) implements SmartLifecycle {

		@Override
		public void start() {
		}

		@Override
		public void stop() {
		}

		@Override
		public boolean isRunning() {
			return true;
		}

		@Override
		public int getPhase() {
			return 0;
		}

	}

}
