package dev.sluice.system.delivery;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.sluice.ListenerState;
import dev.sluice.ListenerStateChangedEvent;
import dev.sluice.listener.ListenerEndpoint;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.testbed.FaultProxy;

import org.springframework.context.event.EventListener;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;

import static dev.sluice.system.delivery.Orders.SHORT_LEASE;
import static dev.sluice.system.delivery.Orders.eventually;
import static dev.sluice.system.delivery.Orders.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

class OutageTests {

	private final Billing billing = new Billing();

	@ServerTest
	void theApplicationStartsWithoutItsServerAndRidesOutAnOutageQuietly(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		FaultProxy proxy = server.proxy();
		proxy.refuseConnections();
		States states = new States();
		App app = server.app(this.billing, states).through(proxy).properties("spring.data.redis.timeout=200ms").start();
		assertThat(Orders.listener(app).state()).isEqualTo(ListenerState.RECOVERING);
		orders.add("1");
		proxy.acceptConnections();
		eventually(() -> assertThat(orders.server().callList("XINFO", "GROUPS", "orders")).hasSize(1));
		eventually(() -> assertThat(this.billing.succeeded()).containsExactly("1"));
		eventually(() -> assertThat(orders.pending()).isZero());
		proxy.refuseConnections();
		proxy.cutConnections();
		throughout(800, () -> assertThat(Orders.listener(app).state()).isEqualTo(ListenerState.RECOVERING));
		orders.add("2");
		proxy.acceptConnections();
		eventually(() -> assertThat(this.billing.succeeded()).containsExactly("1", "2"));
		eventually(() -> assertThat(states.seen).endsWith(ListenerState.RECOVERING, ListenerState.RUNNING));
		app.close();
		assertThat(states.seen).startsWith(ListenerState.STARTING, ListenerState.RECOVERING)
			.endsWith(ListenerState.STOPPING, ListenerState.STOPPED);
		assertThat(logs.warnings()).hasSizeBetween(1, 6);
		assertThat(logs.stackTraces()).isEmpty();
	}

	@ServerTest
	void aReadThatIsUnblockedWithAnErrorIsSentAgain(TestServer server) {
		server.app(this.billing).start();
		eventually(() -> {
			// In a cluster, this leads the next commands to the stream's node
			server.call("EXISTS", "orders");
			Matcher blocked = Pattern.compile("(?m)^id=(\\d+) .* flags=b ")
				.matcher(server.callString("CLIENT", "LIST"));
			assertThat(blocked.find()).isTrue();
			assertThat(server.callLong("CLIENT", "UNBLOCK", blocked.group(1), "ERROR")).isOne();
		});
		new Orders(server).add("1");
		eventually(() -> assertThat(this.billing.succeeded()).containsExactly("1"));
	}

	@ServerTest
	void loadingAndReadOnlyErrorsAreOutlived(TestServer server) {
		assumeTrue(server.isEmbedded());
		server.app(this.billing).properties(SHORT_LEASE).start();
		Orders orders = new Orders(server);
		for (String error : List.of("LOADING Redis is loading the dataset in memory",
				"READONLY You can't write against a read only replica.")) {
			server.embedded().faults().failNext("XREADGROUP", error);
			String code = error.substring(0, error.indexOf(' '));
			eventually(() -> assertThat(server.callString("INFO", "errorstats")).contains(code));
			orders.add(code);
			eventually(() -> assertThat(this.billing.succeeded()).contains(code));
		}
	}

	@ServerTest
	void aConnectionThatGoesSilentIsReplaced(TestServer server) {
		assumeTrue(server.isEmbedded(), "It takes a whole reply timeout, and the server plays no part in it");
		FaultProxy proxy = server.proxy();
		server.app(this.billing).through(proxy).properties(SHORT_LEASE).start();
		proxy.blackHole();
		new Orders(server).add("1");
		eventually(() -> assertThat(this.billing.succeeded()).containsExactly("1"));
	}

	@ServerTest
	void theEntriesOfALostReplyAreHandledLongBeforeTheirLeaseEnds(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("1", "2", "3");
		FaultProxy proxy = server.proxy();
		App app = server.app(this.billing)
			.through(proxy)
			.properties("sluice.listener.claim.lease=10m", "sluice.listener.auto-startup=false")
			.start();
		CompletableFuture<Void> lost = proxy.loseReplyTo("XREADGROUP");
		Orders.listener(app).start().join();
		eventually(() -> assertThat(this.billing.succeeded()).containsExactly("1", "2", "3"));
		assertThat(lost).isDone();
		assertThat(this.billing.started).allMatch((run) -> run.attempt() == 1);
	}

	@ServerTest
	void anAckThatFailsIsSentAgainAndTheEntryRunsOnce(TestServer server) {
		Orders orders = new Orders(server);
		FaultProxy proxy = server.proxy();
		Billing billing = new Billing((run) -> {
			proxy.refuseConnections(Duration.ofMillis(300));
			proxy.cutConnections();
		});
		server.app(billing).through(proxy).start();
		orders.add("1");
		eventually(() -> assertThat(billing.succeeded).hasSize(1));
		eventually(() -> assertThat(orders.pending()).isZero());
		assertThat(billing.started).hasSize(1);
	}

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void aDeletedStreamGetsItsGroupAgainAndNothingAddedAtOnceIsMissed(TestServer server, Logs logs) {
		Orders orders = new Orders(server);
		orders.add("history");
		server.app(this.billing).properties("sluice.listener.start-from=latest").start();
		server.call("EVAL",
				"redis.call('DEL', KEYS[1]) for i = 1, 3 do redis.call('XADD', KEYS[1], '*', 'payload', i) end", 1,
				"orders");
		eventually(() -> assertThat(this.billing.succeeded()).containsExactly("1", "2", "3"));
		assertThat(logs.warnings()).singleElement().asString().contains("made it again");
	}

	@ServerTest
	void aServerThatRestartsEmptyIsReadFromItsStart(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("history");
		server.app(this.billing).properties("sluice.listener.start-from=latest").start();
		server.restartEmpty();
		orders.add("1", "2", "3");
		eventually(() -> assertThat(this.billing.succeeded()).containsExactly("1", "2", "3"));
	}

	@ServerTest
	void manyListenersLeaveTheApplicationsPoolAlone(TestServer server) {
		App app = server.app()
			.properties("spring.data.redis.lettuce.pool.enabled=true", "spring.data.redis.lettuce.pool.max-active=8",
					"spring.data.redis.lettuce.pool.max-wait=5s")
			.start();
		Set<String> served = ConcurrentHashMap.newKeySet();
		for (String tenant : Orders.numbers(200)) {
			app.bean(StreamListenerRegistry.class)
				.register(ListenerEndpoint.of("tenant-" + tenant, "billing"), String.class,
						(message) -> served.add(message.getPayload()));
		}
		var template = app.bean(StringRedisTemplate.class);
		// A pipeline takes a connection from the pool
		template.executePipelined((RedisCallback<Object>) (connection) -> {
			Orders.numbers(200)
				.forEach((tenant) -> connection.streamCommands()
					.xAdd(("tenant-" + tenant).getBytes(StandardCharsets.UTF_8), Map
						.of("payload".getBytes(StandardCharsets.UTF_8), tenant.getBytes(StandardCharsets.UTF_8))));
			return null;
		});
		eventually(() -> assertThat(served).hasSize(200));
	}

	static class States {

		final List<ListenerState> seen = new CopyOnWriteArrayList<>();

		@EventListener
		void on(ListenerStateChangedEvent event) {
			this.seen.add(event.getState());
		}

	}

}
