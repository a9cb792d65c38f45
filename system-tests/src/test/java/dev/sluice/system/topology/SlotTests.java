package dev.sluice.system.topology;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import dev.sluice.EntryId;
import dev.sluice.SendAllException;
import dev.sluice.SendOptions;
import dev.sluice.StreamTemplate;
import dev.sluice.system.Logs;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;

import static dev.sluice.system.topology.Traffic.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** Streams in the slots of a cluster, and slots that move. */
class SlotTests {

	private static final String SCRIPTED = "sluice.streams.orders.idempotency.window=2d";

	private static final SendOptions PLAIN = SendOptions.defaults();

	@RealServerTest(Topology.CLUSTER)
	void slotsMigrateUnderLoadAndNothingIsRedirectedBeforeOrAfter(TestServer server, Logs logs) {
		Traffic traffic = Traffic.start(server, server.app());
		assertThat(server.errors("MOVED")).isZero();
		migrate(server, traffic, "payments");
		migrate(server, traffic, "orders:sluice-p0");
		assertThat(server.errors("MOVED")).isPositive();
		traffic.awaitProgress();
		long redirects = server.errors("MOVED") + server.errors("ASK");
		traffic.awaitProgress();
		assertThat(server.errors("MOVED") + server.errors("ASK")).isEqualTo(redirects);
		// No entry passes through this slot, so an instance may learn of its move any
		// time
		migrate(server, traffic, "orders");
		traffic.assertUndisturbed();
		assertThat(server.errors("CROSSSLOT")).isZero();
		assertThat(logs.warnings()).allMatch((line) -> line.contains("card declined"));
	}

	@RealServerTest(Topology.CLUSTER)
	void aPlainSendDoesNotPassAnIdempotentOneThatAMigrationDefers(TestServer server) {
		StreamTemplate streams = template(server, SCRIPTED);
		streams.send("orders", "0", PLAIN.withIdempotencyKey("0"));
		List<CompletableFuture<List<EntryId>>> batch = new ArrayList<>();
		server.migrateSlotOf("orders", () -> {
			batch.add(CompletableFuture.supplyAsync(() -> streams.sendAll("orders", List.of("1", "2", "3"),
					(payload) -> payload.equals("2") ? PLAIN : PLAIN.withIdempotencyKey(payload))));
			eventually().until(() -> server.errors("TRYAGAIN") > 2);
		});
		assertThat(batch.get(0)).succeedsWithin(Duration.ofSeconds(50));
		assertThat(server.entries("orders")).extracting((entry) -> entry.get("payload"))
			.containsExactly("0", "1", "2", "3");
	}

	@RealServerTest(Topology.CLUSTER)
	void anAnsweredSendSucceedsThoughTheRestOfItsBatchTimesOut(TestServer server) {
		StreamTemplate streams = template(server, SCRIPTED);
		streams.send("orders", "0", PLAIN.withIdempotencyKey("0"));
		SendOptions brief = PLAIN.withTimeout(Duration.ofSeconds(2));
		server.migrateSlotOf("orders",
				() -> assertThatExceptionOfType(SendAllException.class)
					.isThrownBy(() -> streams.sendAll("orders", List.of("plain", "deferred"),
							(payload) -> payload.equals("plain") ? brief : brief.withIdempotencyKey(payload)))
					.satisfies((ex) -> assertThat(ex.getFailures()).containsOnlyKeys(1)));
	}

	@RealServerTest(Topology.CLUSTER)
	void aRedirectedDurableSendIsConfirmed(TestServer server) {
		StreamTemplate streams = template(server, "sluice.streams.orders.durability.replicas=1",
				"sluice.streams.orders.durability.timeout=50s");
		streams.send("orders", "before");
		server.migrateSlotOf("orders", () -> streams.send("orders", "midway"));
		streams.send("orders", "after");
		assertThat(server.entries("orders")).extracting((entry) -> entry.get("payload"))
			.containsExactly("before", "midway", "after");
	}

	private static void migrate(TestServer server, Traffic traffic, String key) {
		long asks = server.errors("ASK");
		server.migrateSlotOf(key, () -> eventually().until(() -> server.errors("ASK") > asks + 5));
		traffic.awaitProgress();
	}

	private static StreamTemplate template(TestServer server, String... properties) {
		return server.app()
			.properties("sluice.producer.timeout=60s")
			.properties(properties)
			.start()
			.bean(StreamTemplate.class);
	}

}
