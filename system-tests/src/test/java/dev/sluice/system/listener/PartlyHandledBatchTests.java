package dev.sluice.system.listener;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import javax.sql.DataSource;

import dev.sluice.BatchFailedException;
import dev.sluice.StreamListener;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;

import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/** However a method names its bad entry, each of the others takes effect once. */
class PartlyHandledBatchTests {

	private static final List<String> GROUPS = List.of("stops-at-first", "through-transaction", "on-another-thread",
			"after-rollback", "transaction-each", "changes-list");

	@ServerTest
	void entriesThatWereNotReachedOrWereRolledBackAreNotAcked(TestServer server) {
		List.of("a", "b", "bad", "c", "d").forEach((text) -> server.add("imports", "payload", text));
		App app = server.app(Importer.class)
			.autoConfigurations(DataSourceAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class)
			.properties("sluice.listener.retry.max-attempts=1", "sluice.listener.batch.size=5",
					"sluice.listener.batch.max-wait=1m")
			.start();
		for (String group : GROUPS) {
			Recorder.await()
				.untilAsserted(
						() -> assertThat(app.bean(StreamAdmin.class).deadLetters("imports", group, EntryRange.all()))
							.as(group)
							.hasSize(1));
			Recorder.awaitAcknowledged(server, "imports", group);
			assertThat(app.bean(Importer.class).jdbc.queryForList("SELECT text FROM saved WHERE way = ?", String.class,
					group))
				.as(group)
				.containsExactlyInAnyOrder("a", "b", "c", "d");
		}
	}

	static class Importer {

		final JdbcTemplate jdbc;

		private final TransactionTemplate transaction;

		Importer(DataSource database, PlatformTransactionManager manager) {
			this.jdbc = new JdbcTemplate(database);
			this.jdbc.execute("CREATE TABLE saved (way VARCHAR(30), text VARCHAR(9))");
			this.transaction = new TransactionTemplate(manager);
			this.transaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
		}

		@StreamListener(stream = "imports", group = "stops-at-first")
		void stopsAtFirst(List<String> texts) {
			assertThat(texts.toString()).startsWith("[");
			saveAll("stops-at-first", texts);
		}

		@StreamListener(stream = "imports", group = "through-transaction")
		void throughTransaction(List<String> texts) {
			inTransaction(() -> save("audit", "begun"));
			inTransaction(() -> saveAll("through-transaction", List.copyOf(texts)));
		}

		@StreamListener(stream = "imports", group = "on-another-thread")
		CompletableFuture<Void> onAnotherThread(List<String> texts) {
			return CompletableFuture.runAsync(() -> inTransaction(() -> saveAll("on-another-thread", texts)));
		}

		@StreamListener(stream = "imports", group = "after-rollback")
		void afterRollback(List<String> texts) {
			try {
				inTransaction(() -> {
					inTransaction(() -> save("audit", "begun"));
					texts.forEach((text) -> save("after-rollback", text));
				});
			}
			catch (IllegalArgumentException ex) {
				throw new BatchFailedException(texts.indexOf("bad"), ex);
			}
		}

		@StreamListener(stream = "imports", group = "transaction-each")
		void transactionEach(List<String> texts) {
			Map<Integer, Exception> failures = new HashMap<>();
			for (String text : texts) {
				try {
					inTransaction(() -> save("transaction-each", text));
				}
				catch (IllegalArgumentException ex) {
					failures.put(texts.indexOf(text), ex);
				}
			}
			if (!failures.isEmpty()) {
				throw new BatchFailedException(failures);
			}
		}

		@StreamListener(stream = "imports", group = "changes-list")
		void changesList(List<String> texts) {
			int bad = texts.indexOf("bad");
			texts.remove(bad);
			saveAll("changes-list", texts);
			throw new BatchFailedException(bad, new IllegalArgumentException("Bad"));
		}

		private void inTransaction(Runnable work) {
			this.transaction.executeWithoutResult((status) -> work.run());
		}

		private void saveAll(String way, List<String> texts) {
			for (int i = 0; i < texts.size(); i++) {
				try {
					save(way, texts.get(i));
				}
				catch (IllegalArgumentException ex) {
					throw new BatchFailedException(i, ex);
				}
			}
		}

		private void save(String way, String text) {
			if (text.equals("bad")) {
				throw new IllegalArgumentException("Bad");
			}
			this.jdbc.update("INSERT INTO saved VALUES (?, ?)", way, text);
		}

	}

}
