package dev.sluice.release;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import static dev.sluice.release.Deployment.await;
import static dev.sluice.release.Journal.items;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Today's version joins the release's groups under traffic, and then the release stops.
 * While both run, they take turns at sending the next item of every key.
 */
class RollingDeployTests {

	private static final List<String> KEYS = IntStream.range(0, 8).mapToObj((key) -> "key-" + key).toList();

	private static final List<String> ALL_ROUTES = List.of("release to release", "release to today", "today to release",
			"today to today");

	private static final String ACCOUNT = "account:shared";

	@AutoClose
	private final Deployment deployment;

	private final Journal journal;

	private int rounds;

	RollingDeployTests() throws IOException {
		this.deployment = new Deployment("rolling deploy", Deployment.servers().get(0));
		this.journal = this.deployment.journal;
	}

	@Test
	void nothingIsLostAndEachKeyKeepsItsOrder() throws IOException {
		Instance release = this.deployment.start(Version.RELEASE);
		Instance today = this.deployment.launch(Version.TODAY);
		sendUntil("today has started", today::hasStarted, release);
		int alone = this.rounds;
		sendUntil("each has handled what each has sent",
				() -> this.rounds >= alone + 60 && List.of("shipping", "labels", "archive", "audit", "ledger")
					.stream()
					.allMatch((listener) -> this.journal.routes(listener).containsAll(ALL_ROUTES)),
				release, today);
		exchangeSamples(release, today);
		exchangeSamples(today, release);
		sendRound(release);
		release.stop();
		sendUntil("the release has stopped", () -> !release.isAlive(), today);
		sendRound(today);

		awaitTheEnd(today);
		for (String key : KEYS) {
			List<String> sent = items(key, this.rounds);
			assertThat(this.journal.handled("shipping", key)).as("shipping").isEqualTo(sent);
			assertThat(this.journal.handled("pricing", key)).as("pricing").isEqualTo(sent);
			assertThat(this.journal.calls("ledger", key)).as("ledger").containsExactlyInAnyOrderElementsOf(sent);
			for (String listener : List.of("labels", "archive", "audit")) {
				assertThat(this.journal.handled(listener, key)).as(listener).containsExactlyInAnyOrderElementsOf(sent);
			}
		}
		assertThat(this.journal.handled("labels", "scheduled"))
			.containsExactlyInAnyOrderElementsOf(items("scheduled", this.rounds));
		assertThat(this.deployment.total("XLEN", "orders:sluice-p?")).isEqualTo(KEYS.size() * (long) this.rounds);
		assertThat(this.deployment.total("XLEN", "parcels")).isEqualTo((KEYS.size() + 1L) * this.rounds);
		assertThat(this.journal.handled("balances", ACCOUNT)).isEqualTo(items(ACCOUNT, this.rounds));
		assertThat(today.call("accounts.verify", ACCOUNT)).asInt().isEqualTo(this.rounds);
	}

	private void sendUntil(String what, Callable<Boolean> condition, Instance... senders) {
		await(what).until(() -> {
			sendRound(senders[this.rounds % senders.length]);
			return condition.call();
		});
	}

	private void sendRound(Instance sender) {
		int n = ++this.rounds;
		for (String key : KEYS) {
			String fate = ((n + KEYS.indexOf(key)) % 11 == 0) ? "FAILS_ONCE" : "FINE";
			sender.call((n % 3 == 0) ? "sendInTransaction" : "send", "orders", key, n, fate);
			sender.call("send", "parcels", key, n, fate);
			sender.call("sendByOutbox", "invoices", key, n);
		}
		sender.call("schedule", "parcels", "scheduled", n, "PT0.2S");
		sender.call("accounts.deposit", ACCOUNT, 1, sender.name());
	}

	private void exchangeSamples(Instance writer, Instance reader) {
		String ids = writer.call("samples.send", writer.name());
		assertThat(reader.call("samples.send", writer.name())).as("IDs of repeated sends").isEqualTo(ids);
		await(reader.name() + " has read the samples")
			.untilAsserted(() -> assertThat(this.journal.samples(reader, writer.name()))
				.containsExactlyInAnyOrderElementsOf(Journal.SAMPLES));
	}

	/** Goes down the pipeline, so that nothing is on its way to a stage that is done. */
	private void awaitTheEnd(Instance instance) {
		await("the outbox and the schedule are empty")
			.until(() -> this.deployment.jdbc.queryForList("SELECT id FROM sluice_outbox").isEmpty()
					&& this.deployment.total("ZCARD", "*:sluice:schedule") == 0);
		for (String[] group : new String[][] { { "orders", "shipping" }, { "parcels", "labels" },
				{ "parcels", "archive" }, { "parcels", "audit" }, { "invoices", "pricing" }, { "charges", "ledger" },
				{ "account", "balances" } }) {
			await(group[1] + " is done").until(() -> instance.call("isDone", group[0], group[1]), "true"::equals);
		}
	}

}
