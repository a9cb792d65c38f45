package dev.sluice.system.producer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import dev.sluice.EntryId;
import dev.sluice.ScheduledSend;
import dev.sluice.StreamTemplate;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;

import static dev.sluice.SendException.Outcome.MAY_HAVE_BEEN_WRITTEN;
import static dev.sluice.SendException.Outcome.NOT_WRITTEN;
import static dev.sluice.system.TestDatabase.eventually;
import static dev.sluice.system.producer.Sends.failure;
import static dev.sluice.system.producer.Sends.numbers;
import static dev.sluice.system.producer.Sends.payloads;
import static dev.sluice.system.producer.Sends.template;
import static dev.sluice.system.producer.Transactions.makeOverdue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

/** Transactions on a server that is full, moves a slot, or fails over. */
class StageFaultTests {

	private final Transactions transactions = new Transactions();

	@RealServerTest
	void aFullServerFailsTheStagingDelaysTheReleaseAndStillTakesARollback(TestServer server) {
		StreamTemplate streams = template(server.app());
		ScheduledSend reminder = streams.schedule("orders", "reminder", Duration.ofHours(1));
		List<CompletableFuture<EntryId>> sent = new ArrayList<>();
		try {
			this.transactions.run((status) -> {
				streams.cancel(reminder);
				server.call("CONFIG", "SET", "maxmemory", 1);
				status.setRollbackOnly();
			});
			assertThat(server.callList("ZRANGE", "{orders}:sluice:schedule", 0, -1)).containsExactly(reminder.id());
			assertThat(failure(NOT_WRITTEN, () -> this.transactions.run(() -> streams.send("orders", "refused"),
					(commit) -> fail("It committed"))))
				.hasMessageContaining("OOM");
			server.call("CONFIG", "SET", "maxmemory", 0);
			this.transactions.run(() -> sent.add(streams.sendAsync("orders", "delayed")), (commit) -> {
				commit.run();
				server.call("CONFIG", "SET", "maxmemory", 1);
			});
			failure(MAY_HAVE_BEEN_WRITTEN, sent.get(0));
		}
		finally {
			server.call("CONFIG", "SET", "maxmemory", 0);
		}
		makeOverdue(server, "orders");
		eventually(() -> assertThat(payloads(server, "orders")).containsExactly("delayed"));
	}

	@RealServerTest(Topology.CLUSTER)
	void durableStagesOutlastAMigrationAndAFailoverInOrder(TestServer server) {
		StreamTemplate streams = template(server.app(), "sluice.streams.orders.durability.replicas=1",
				"sluice.streams.orders.durability.timeout=30s");
		streams.send("orders", "0");
		CompletableFuture<Void> staged = new CompletableFuture<>();
		CompletableFuture<Void> migrating = new CompletableFuture<>();
		CompletableFuture<Void> ended = CompletableFuture
			.runAsync(() -> this.transactions.run(() -> streams.sendAll("orders", numbers(1, 600)), (commit) -> {
				staged.complete(null);
				migrating.join();
				commit.run();
			}), (task) -> new Thread(task).start());
		CompletableFuture.anyOf(staged, ended).join();
		server.migrateSlotOf("orders", () -> {
			long before = server.errors("TRYAGAIN");
			migrating.complete(null);
			eventually(() -> assertThat(server.errors("TRYAGAIN")).isGreaterThan(before));
		});
		ended.join();
		this.transactions.run(() -> streams.sendAll("orders", numbers(600, 900)), (commit) -> {
			server.cluster().failOver("orders");
			commit.run();
		});
		assertThat(payloads(server, "orders")).isEqualTo(numbers(0, 900));
	}

}
