package dev.sluice.release;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

import dev.sluice.testbed.ServerBinary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static dev.sluice.release.Deployment.await;
import static dev.sluice.release.Journal.items;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * An instance stores all that it can and is killed, and one of the other version finishes
 * its work. Today's version is killed too, as it may be in the middle of a rolling
 * deploy.
 */
class TakeoverTests {

	private static final String DEAD = ": java.lang.UnsupportedOperationException: Not ever";

	private Deployment deployment;

	private Journal journal;

	private Instance first;

	private Instance second;

	private String sampleIds;

	private String unwantedSchedule;

	/** On each server, since what is stored depends on the commands that it has. */
	@ParameterizedTest
	@MethodSource("dev.sluice.release.Deployment#servers")
	void todayFinishesTheWorkOfTheRelease(ServerBinary server) throws IOException {
		takeOver(Version.RELEASE, server);
	}

	@Test
	void theReleaseFinishesTheWorkOfToday() throws IOException {
		takeOver(Version.TODAY, Deployment.servers().get(0));
	}

	private void takeOver(Version killed, ServerBinary server) throws IOException {
		try (Deployment deployment = new Deployment(killed + " is killed", server)) {
			this.deployment = deployment;
			this.journal = deployment.journal;
			this.first = deployment.start(killed, "depot.troubled=true", "sluice.listener.retry.initial-delay=1h");
			storeInboxRecords();
			storeEvents();
			storeFailures();
			await("the listeners have paused").until(() -> this.first.call("pause"), "true"::equals);
			storeWorkForListeners();
			this.sampleIds = this.first.call("samples.send", "first");
			storeSchedules();
			storeOutboxRowsAndKill();
			checkWhatIsStored();

			this.second = deployment.start(killed.other());
			checkPendingAndUnreadEntries();
			checkRetriesAndSchedules();
			checkDeadLetters();
			checkIdempotencyKeys();
			checkEvents();
			checkOutbox();
			checkInbox();
			checkNothingIsLeft();
		}
	}

	/** By a message ID, by an entry ID and by a business key. */
	private void storeInboxRecords() {
		this.first.call("sendByOutbox", "invoices", "booked", 1);
		this.first.call("send", "invoices", "booked", 2, "FINE");
		this.first.call("send", "charges", "booked", 3, "FINE");
		this.first.call("send", "receipts", "booked", 1, "FINE");
		awaitInAnyOrder("ledger", "booked", 3);
		awaitInAnyOrder("books", "booked", 1);
	}

	private void storeEvents() {
		for (String account : List.of("account:cached", "account:compacted", "account:archived")) {
			for (int n = 1; n <= 7; n++) {
				this.first.call("accounts.deposit", account, n, "first");
			}
			awaitInOrder("balances", account, 7);
		}
		this.first.call("accounts.compact", "account:compacted");
		this.first.call("accounts.archive", "account:archived", this.deployment.file("export.jsonl"));
	}

	/** In an ordered group, with two entries behind each, and in an unordered one. */
	private void storeFailures() {
		for (String[] failure : new String[][] { { "retried", "FAILS" }, { "dead", "DIES" }, { "redriven", "DIES" },
				{ "hung", "HANGS" } }) {
			this.first.call("send", "parcels", failure[0], 1, failure[1]);
			this.first.call("send", "orders", failure[0], 1, failure[1]);
			this.first.call("send", "orders", failure[0], 2, "FINE");
			this.first.call("send", "orders", failure[0], 3, "FINE");
		}
		await("the failures are stored").untilAsserted(() -> {
			assertThat(this.first.call("pending", "parcels", "labels")).isEqualTo("[HELD, WAITING]");
			assertThat(this.first.call("pending", "parcels", "audit")).isEqualTo("[HELD]");
			assertThat(this.first.call("pending", "orders", "shipping")).startsWith("[HELD");
			assertThat(this.deployment.total("ZCARD", "*:blocked:shipping")).isEqualTo(9);
			assertThat(this.deployment.total("XLEN", "*:dead:*")).isEqualTo(4);
			assertThat(this.journal.handled("audit", "redriven")).hasSize(1);
		});
	}

	private void storeWorkForListeners() {
		assertThat(this.first.call("redrive", "orders", "shipping", "redriven")).isEqualTo("true");
		assertThat(this.first.call("redrive", "parcels", "labels", "redriven")).isEqualTo("true");
		this.first.call("releaseWithheld");
		await("an entry is released").until(() -> this.first.call("pending", "parcels", "audit"), "[RELEASED]"::equals);
		for (int n = 1; n <= 20; n++) {
			this.first.call("send", "parcels", "unread", n, "FINE");
			for (int key = 0; key < 8; key++) {
				this.first.call("send", "orders", "unread-" + key, n, "FINE");
			}
		}
		this.first.call("accounts.deposit", "account:cached", 8, "first");
	}

	private void storeSchedules() {
		this.first.call("schedule", "orders", "scheduled", 1, "PT1H");
		this.first.call("schedule", "parcels", "scheduled", 1, "PT1H");
		this.unwantedSchedule = this.first.call("schedule", "orders", "cancelled", 1, "PT1H");
	}

	/** A failed row, blocked ones, one that is sent but not deleted, and unsent ones. */
	private void storeOutboxRowsAndKill() {
		this.deployment.redis.call("SET", "returns", "no stream");
		for (int n = 1; n <= 3; n++) {
			this.first.call("sendByOutbox", "returns", "refused", n);
		}
		await("a row has failed").until(this::outboxStates, List.of("failed", "blocked", "blocked")::equals);
		this.deployment.jdbc.execute("""
				SELECT pg_advisory_lock(4711);
				CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
					AS 'BEGIN PERFORM pg_advisory_xact_lock(4711); RETURN OLD; END';
				CREATE TRIGGER stall BEFORE DELETE ON sluice_outbox FOR EACH ROW EXECUTE FUNCTION stall()""");
		this.first.call("sendByOutbox", "invoices", "relayed", 1);
		await("the relay stalls in its delete")
			.until(() -> !this.deployment.jdbc.queryForList("SELECT 1 FROM pg_locks WHERE objid = 4711 AND NOT granted")
				.isEmpty());
		this.first.call("sendByOutbox", "invoices", "relayed", 2);
		this.first.call("sendByOutbox", "invoices", "relayed", 3);
		this.first.kill();
		this.deployment.jdbc.execute("SELECT pg_advisory_unlock(4711); DROP FUNCTION stall CASCADE");
		this.deployment.redis.call("DEL", "returns");
	}

	/** So that no later check passes for want of anything to take over. */
	private void checkWhatIsStored() {
		assertThat(this.deployment.redis.callList("KEYS", "orders:sluice-p?")).hasSize(4);
		assertThat(this.deployment.total("ZCARD", "*:retries:*")).as("retries and redrives").isEqualTo(4);
		assertThat(this.deployment.total("ZCARD", "*:blocked:*")).as("blocked entries").isEqualTo(9);
		assertThat(this.deployment.total("XLEN", "*:dead:*")).as("dead letters").isEqualTo(2);
		assertThat(this.deployment.total("XLEN", "*:redrive:*")).as("redrives").isEqualTo(2);
		assertThat(this.deployment.total("ZCARD", "*:schedule")).as("scheduled sends").isEqualTo(3);
		assertThat(this.deployment.total("HLEN", "{account:cached}:sluice:snapshots")).as("snapshots").isOne();
		assertThat(this.deployment.total("XLEN", "invoices")).as("invoices").isEqualTo(3);
		assertThat(outboxStates()).containsExactly("failed", "blocked", "blocked", "ready", "ready", "ready");
		assertThat(this.deployment.jdbc.queryForList("SELECT * FROM sluice_inbox")).hasSize(4);
	}

	private void checkPendingAndUnreadEntries() {
		awaitInOrder("shipping", "hung", 3);
		awaitSecond("shipping", "hung/1", 2);
		awaitSecond("labels", "hung/1", 2);
		awaitSecond("audit", "hung/1", 1);
		for (int key = 0; key < 8; key++) {
			awaitInOrder("shipping", "unread-" + key, 20);
			awaitSecond("shipping", "unread-" + key + "/20", 1);
		}
		List.of("labels", "archive", "audit").forEach((listener) -> awaitInAnyOrder(listener, "unread", 20));
	}

	private void checkRetriesAndSchedules() {
		this.second.call("send", "orders", "retried", 4, "FINE");
		await("a new entry waits behind its key").until(() -> this.second.call("pending", "orders", "shipping"),
				"[WAITING, WAITING, WAITING, WAITING, WAITING, WAITING]"::equals);
		for (String listener : List.of("shipping", "labels")) {
			assertThat(this.journal.calls(listener, "retried")).as("retries before their time").isEmpty();
			assertThat(this.journal.calls(listener, "scheduled")).as("sends before their time").isEmpty();
		}
		assertThat(this.second.call("cancel", "orders", this.unwantedSchedule)).isEqualTo("true");
		this.deployment.advanceTime(Duration.ofHours(2));
		awaitInOrder("shipping", "retried", 4);
		for (String listener : List.of("shipping", "labels")) {
			awaitSecond(listener, "retried/1", 2);
			awaitSecond(listener, "scheduled/1", 1);
		}
		assertThat(this.second.call("read", "orders")).containsOnlyOnce("scheduled/1").doesNotContain("cancelled");
	}

	private void checkDeadLetters() {
		awaitInOrder("shipping", "redriven", 3);
		awaitSecond("shipping", "redriven/1", 1);
		awaitSecond("labels", "redriven/1", 1);
		awaitSecond("alerts", "dead/1", 1);
		assertThat(this.journal.calls("shipping", "dead")).as("entries behind a dead letter").isEmpty();
		assertThat(this.second.call("deadLetters", "orders", "shipping"))
			.isEqualTo("[dead/1 after 1 holding its key" + DEAD + "]");
		assertThat(this.second.call("deadLetters", "parcels", "labels")).isEqualTo("[dead/1 after 1" + DEAD + "]");
		this.second.call("redrive", "orders", "shipping", "dead");
		this.second.call("redrive", "parcels", "labels", "dead");
		awaitInOrder("shipping", "dead", 3);
		awaitSecond("labels", "dead/1", 1);
	}

	private void checkIdempotencyKeys() {
		await("the samples are read").untilAsserted(() -> assertThat(this.journal.samples(this.second, "first"))
			.containsExactlyInAnyOrderElementsOf(Journal.SAMPLES));
		assertThat(this.second.call("samples.send", "first")).as("IDs of repeated sends").isEqualTo(this.sampleIds);
	}

	private void checkEvents() {
		assertThat(this.second.call("accounts.load", "account:cached")).isEqualTo("36 cents at version 8, 3 folded");
		assertThat(this.second.call("accounts.load", "account:compacted")).isEqualTo("28 cents at version 7, 0 folded");
		this.second.call("accounts.restore", this.deployment.file("export.jsonl"));
		assertThat(this.second.call("accounts.load", "account:archived")).startsWith("28 cents at version 7");
		for (String account : List.of("account:cached", "account:compacted", "account:archived")) {
			int version = account.equals("account:cached") ? 9 : 8;
			assertThat(this.second.call("accounts.deposit", account, 1, "second")).asInt().isEqualTo(version);
			assertThat(this.second.call("accounts.verify", account)).as("hashes of %s", account)
				.asInt()
				.isEqualTo(account.equals("account:compacted") ? 1 : version);
			awaitInOrder("balances", account, version);
		}
	}

	private void checkOutbox() {
		await("the outbox is empty").until(this::outboxStates, List::isEmpty);
		assertThat(this.second.call("read", "returns")).isEqualTo(items("refused", 3).toString());
		assertThat(this.second.call("read", "invoices")).endsWith(", relayed/1, relayed/2, relayed/3]")
			.containsOnlyOnce("relayed/1");
		awaitInAnyOrder("ledger", "relayed", 3);
	}

	private void checkInbox() {
		this.second.call("replay", "invoices", "pricing");
		await("the invoices are forwarded again").until(() -> this.journal.calls("pricing", "booked").size() >= 4);
		awaitDone("invoices", "pricing");
		assertThat(this.deployment.total("XLEN", "charges:sluice-p?")).as("forwarded entries").isEqualTo(6);
		this.second.call("replay", "charges", "ledger");
		this.second.call("send", "receipts", "booked", 1, "FINE");
		awaitDone("charges", "ledger");
		awaitDone("receipts", "books");
		assertThat(this.journal.calls("ledger", "booked")).containsExactlyInAnyOrderElementsOf(items("booked", 3));
		assertThat(this.journal.calls("ledger", "relayed")).containsExactlyInAnyOrderElementsOf(items("relayed", 3));
		assertThat(this.journal.calls("books", "booked")).containsExactly("booked/1");
	}

	private void checkNothingIsLeft() {
		awaitDone("orders", "shipping");
		List.of("labels", "archive", "audit").forEach((group) -> awaitDone("parcels", group));
		awaitDone("account", "balances");
		for (String pattern : List.of("*:retries:*", "*:blocked:*", "*:schedule", "*:scheduled")) {
			assertThat(this.deployment.redis.callList("KEYS", pattern)).as(pattern).isEmpty();
		}
		assertThat(this.deployment.total("XLEN", "*:redrive:*")).as("redrives").isZero();
	}

	private List<String> outboxStates() {
		return this.deployment.jdbc.queryForList("SELECT state FROM sluice_outbox ORDER BY id", String.class);
	}

	private void awaitInOrder(String listener, String key, int count) {
		awaitInAnyOrder(listener, key, count);
		assertThat(this.journal.handled(listener, key)).as(listener).isEqualTo(items(key, count));
	}

	private void awaitInAnyOrder(String listener, String key, int count) {
		await(listener + " has handled " + key).untilAsserted(() -> assertThat(this.journal.handled(listener, key))
			.containsExactlyInAnyOrderElementsOf(items(key, count)));
	}

	/** Expects the second instance to be the first that succeeds with an item. */
	private void awaitSecond(String listener, String item, int attempt) {
		String call = await(listener + " has handled " + item).until(() -> this.journal.firstCall(listener, item),
				(text) -> !text.isEmpty());
		assertThat(call).as("%s in %s", item, listener).isEqualTo(this.second.name() + ", attempt " + attempt);
	}

	private void awaitDone(String stream, String group) {
		await(group + " is done").until(() -> this.second.call("isDone", stream, group), "true"::equals);
	}

}
