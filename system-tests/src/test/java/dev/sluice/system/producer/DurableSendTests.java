package dev.sluice.system.producer;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import dev.sluice.EntryId;
import dev.sluice.SendException;
import dev.sluice.StreamTemplate;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.testbed.FaultProxy;
import dev.sluice.testbed.ServerProcess;

import static dev.sluice.SendException.Outcome.NOT_DURABLE;
import static dev.sluice.SendException.Outcome.NOT_WRITTEN;
import static dev.sluice.system.producer.Sends.failure;
import static dev.sluice.system.producer.Sends.numbers;
import static dev.sluice.system.producer.Sends.once;
import static dev.sluice.system.producer.Sends.template;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class DurableSendTests {

	private static final String[] PATIENT = { "sluice.streams.orders.durability.replicas=1",
			"sluice.streams.orders.durability.timeout=50s" };

	@RealServerTest
	void aBatchIsOnTheReplicaAfterOneWait(TestServer server) {
		ServerProcess replica = replicaOf(server);
		template(server.app(), PATIENT).sendAll("orders", numbers(0, 300));
		assertThat(replica.call("XLEN", "orders")).isEqualTo(300L);
		assertThat(server.callString("INFO", "commandstats")).contains("cmdstat_wait:calls=1,");
	}

	@RealServerTest
	void aStoppedReplicaFailsDurableSendsWithTheirIdAndStallsNoOtherStream(TestServer server) {
		ServerProcess replica = replicaOf(server);
		StreamTemplate patient = template(server.app(), PATIENT);
		StreamTemplate hasty = template(server.app(), PATIENT[0], "sluice.streams.orders.durability.timeout=100ms");
		patient.send("orders", "confirmed");
		replica.pause();

		CompletableFuture<EntryId> waiting = patient.sendAsync("orders", "x", once("e-1"));
		await().atMost(Duration.ofSeconds(30)).until(() -> server.callLong("XLEN", "orders") == 2);
		patient.send("audit", "x");
		assertThat(waiting).isNotDone();

		// A repeat writes nothing, and a connection that wrote nothing has nothing to
		// wait for
		SendException repeat = failure(NOT_DURABLE, () -> hasty.send("orders", "x", once("e-1")));
		SendException plain = failure(NOT_DURABLE, () -> hasty.send("orders", "y"));
		assertThat(plain).hasMessageContaining("0 of 1 replicas");
		assertThat(server.callList("XRANGE", "orders", plain.getEntryId(), plain.getEntryId())).hasSize(1);

		replica.resume();
		assertThat(waiting).succeedsWithin(Duration.ofSeconds(40)).isEqualTo(repeat.getEntryId());
	}

	@RealServerTest
	void aConnectionThatBreaksDuringTheWaitConfirmsNothing(TestServer server) {
		FaultProxy proxy = server.proxy();
		StreamTemplate streams = template(server.app().through(proxy), PATIENT);
		CompletableFuture<EntryId> send = streams.sendAsync("orders", "x");
		await().atMost(Duration.ofSeconds(30))
			.until(() -> server.callString("INFO", "clients").contains("blocked_clients:1"));
		streams.send("audit", "x");
		proxy.cutConnections();
		assertThat(send).failsWithin(Duration.ofSeconds(30))
			.withThrowableThat()
			.withMessageNotContaining("was not written");
		assertThat(server.callLong("XLEN", "orders")).isEqualTo(1);
	}

	@RealServerTest
	void fsyncIsAwaitedWhereTheServerCanAndRefusedClearlyElsewhere(TestServer server) {
		StreamTemplate streams = template(server.app(), "sluice.streams.orders.durability.fsync=true", PATIENT[1]);
		if (!server.has("WAITAOF")) {
			assertThat(failure(NOT_WRITTEN, () -> streams.send("orders", "x"))).hasMessageContaining("needs WAITAOF");
			return;
		}
		assertThat(failure(NOT_DURABLE, () -> streams.send("orders", "x"))).hasMessageContaining("appendonly");
		server.call("CONFIG", "SET", "appendfsync", "always", "appendonly", "yes");
		streams.send("orders", "y");
		assertThat(server.callString("INFO", "persistence")).contains("aof_rewrite_in_progress:0",
				"aof_buffer_length:0");
	}

	private static ServerProcess replicaOf(TestServer server) {
		server.call("CONFIG", "SET", "repl-diskless-sync", "no");
		server.call("CONFIG", "RESETSTAT");
		ServerProcess primary = server.process();
		ServerProcess replica = server.closeAfterTest(
				ServerProcess.start(primary.binary(), "--replicaof", primary.host(), String.valueOf(primary.port())));
		await().atMost(Duration.ofSeconds(30))
			.until(() -> String.valueOf(replica.call("INFO", "replication")).contains("master_link_status:up"));
		return replica;
	}

}
