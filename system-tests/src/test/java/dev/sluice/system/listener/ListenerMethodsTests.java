package dev.sluice.system.listener;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

import javax.sql.DataSource;

import dev.sluice.Acknowledgment;
import dev.sluice.BatchFailedException;
import dev.sluice.SluiceConfigurationException;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.StreamType;
import dev.sluice.listener.ListenerFilter;
import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import reactor.core.publisher.Mono;

import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class ListenerMethodsTests {

	@ServerTest
	void entriesGoToTheMethodThatWantsTheirType(TestServer server) {
		Routed listener = new Routed();
		App app = server.app(listener).start();
		StreamTemplate streams = app.bean(StreamTemplate.class);
		server.add("events", "payload", "{}", "type", "Unknown");
		server.add("events", "payload", "{\"id\":0}");
		streams.sendAll("events", List.of(new Paid(1), new Refunded(2), new Shipped(3)));
		server.add("events", "type", "legacy", "id", "4");
		assertThat(listener.seen(4)).containsExactly(new Paid(1), new Refunded(2), new Shipped(3),
				Map.of("type", "legacy", "id", "4"));
		assertThat(app.bean(StreamListenerRegistry.class).listeners()).extracting(ListenerHandle::id)
			.containsExactlyInAnyOrder("events-g", "events-strict");
		Recorder.awaitAcknowledged(server, "events", "g");
		assertThat(Recorder.deadLetters(server, "events", "g", 1)).singleElement()
			.satisfies((letter) -> assertThat(letter.get("sluice-cause")).contains("no type name in the field 'type'"));
		assertThat(Recorder.deadLetters(server, "events", "strict", 4)).extracting((letter) -> letter.get("type"))
			.containsExactlyInAnyOrder("Unknown", null, "Shipped", "legacy");
	}

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void aBatchIsBoundedAndOnlyItsBadEntriesFail(TestServer server) {
		for (String payload : List.of("1", "{", "2", "-3", "4", "0", "5", "6")) {
			server.add("numbers", "payload", payload);
		}
		Batches listener = new Batches();
		server.app(listener, Filters.class).start();
		assertThat(Recorder.deadLetters(server, "numbers", "g", 2)).extracting((letter) -> letter.get("payload"))
			.containsExactlyInAnyOrder("{", "-3");
		assertThat(listener.seen(5)).containsExactly(1, 2, 4, 5, 6);
		Recorder.awaitAcknowledged(server, "numbers", "g");
		assertThat(listener.sizes).allMatch((size) -> size <= 4).anyMatch((size) -> size > 1);
	}

	@ServerTest
	void anAsynchronousMethodIsAcknowledgedWhenItsResultCompletesWithinTheConcurrency(TestServer server) {
		Deferred listener = new Deferred();
		server.app(listener).start();
		Stream.of("a", "b", "c").forEach((text) -> server.add("work", "payload", text));
		listener.seen(2);
		Recorder.await().during(Duration.ofMillis(100)).until(() -> listener.seen(2).size() == 2);
		assertThat(server.pending("work", "g")).isGreaterThanOrEqualTo(2);
		listener.results.get("a").complete(null);
		assertThat(listener.seen(3)).containsExactlyInAnyOrder("a", "b", "c");
		listener.results.get("b").completeExceptionally(new IllegalStateException("late"));
		Recorder.await().until(() -> server.pending("work", "g") == 1);
		listener.results.get("c").complete(null);
		Recorder.awaitAcknowledged(server, "work", "g");
		assertThat(Recorder.deadLetters(server, "work", "g", 1)).extracting((letter) -> letter.get("payload"))
			.containsExactly("b");
	}

	@ServerTest
	void aManualEntryWaitsForItsAcknowledgmentAndOneWithoutAcksIsNeverPending(TestServer server) {
		AckModes listener = new AckModes();
		server.app(listener).start();
		server.add("manual", "payload", "first");
		server.add("manual", "payload", "second");
		List<Object> acknowledgments = listener.seen(2);
		((Acknowledgment) acknowledgments.get(1)).ack();
		Recorder.await().until(() -> server.pending("manual", "g") == 1);
		((Acknowledgment) acknowledgments.get(0)).reject("by hand");
		assertThat(Recorder.deadLetters(server, "manual", "g", 1).get(0)).containsEntry("payload", "first");

		server.add("lossy", "payload", "a");
		server.add("lossy", "payload", "b");
		assertThat(listener.seen(4)).endsWith("a", "b");
		assertThat(server.pending("lossy", "g")).isZero();
		assertThat(server.entries("{lossy}:sluice:dead:g")).isEmpty();
	}

	@ServerTest
	void theAcknowledgmentFollowsTheCommitAndWorkThatWasRolledBackIsDoneAgain(TestServer server) {
		Stream.of("1", "-2", "3").forEach((amount) -> server.add("batched", "payload", amount));
		App app = server.app(Database.class, Ledger.class)
			.properties("sluice.listener.retry.initial-delay=1ms")
			.start();
		server.add("single", "payload", "7");
		assertThat(app.bean(Ledger.class).seen(2)).containsExactly("attempt 1", "attempt 2");
		Recorder.deadLetters(server, "batched", "g", 1);
		Recorder.awaitAcknowledged(server, "single", "g");
		Recorder.awaitAcknowledged(server, "batched", "g");
		assertThat(app.bean(JdbcTemplate.class).queryForList("select amount from ledger", Integer.class))
			.containsExactlyInAnyOrder(1, 3, 7);
	}

	@ServerTest
	void anOrderedAsynchronousBatchKeepsEachKeysOrderThroughANamedFailure(TestServer server) {
		Stream.of("a1", "b1", "a2", "b2", "a3")
			.forEach((text) -> server.add("keyed", "payload", text, "customer", text.substring(0, 1)));
		Combined listener = new Combined();
		server.app(listener).start();
		List<Object> handled = listener.seen(5);
		assertThat(handled).hasSize(5).containsSubsequence("a1", "a2", "a3").containsSubsequence("b1", "b2");
		assertThat(listener.failed).isTrue();
		Recorder.awaitAcknowledged(server, "keyed", "g");
	}

	@ServerTest
	void aMethodIsCalledThroughAnInterfaceProxyAndRefusedWhereNoProxyCouldReachIt(TestServer server) {
		App app = server.app(Database.class, Behind.class).start();
		server.add("proxied", "payload", "{\"id\":1}");
		assertThat(app.bean(Front.class).recorder().seen(1)).containsExactly(List.of(new Shipped(1), true));
		assertThatExceptionOfType(SluiceConfigurationException.class)
			.isThrownBy(server.app(Database.class, Hidden.class)::start)
			.withMessageContaining("Hidden.on(String) is private, final or static");
	}

	interface Front<T> {

		void on(T event);

		Recorder recorder();

	}

	static class Behind implements Front<Shipped> {

		private final Recorder recorder = new Recorder();

		@Override
		@Transactional
		@StreamListener(stream = "proxied", group = "g")
		public void on(Shipped event) {
			this.recorder.note(List.of(event, TransactionSynchronizationManager.isActualTransactionActive()));
		}

		@Override
		public Recorder recorder() {
			return this.recorder;
		}

	}

	@Transactional
	static class Hidden extends Recorder {

		@StreamListener(stream = "hidden", group = "g")
		final void on(String text) {
			note(text);
		}

		void work() {
		}

	}

	static class Combined extends Recorder {

		final AtomicBoolean failed = new AtomicBoolean();

		@StreamListener(stream = "keyed", group = "g", ordering = "key", keyField = "customer", batchMaxWait = "10ms",
				retryInitialDelay = "10ms")
		CompletableFuture<Void> on(List<String> texts) {
			return CompletableFuture.runAsync(() -> {
				boolean fails = texts.contains("a1") && this.failed.compareAndSet(false, true);
				texts.stream().filter((text) -> !(fails && text.equals("a1"))).forEach(this::note);
				if (fails) {
					throw new BatchFailedException(texts.indexOf("a1"), new IllegalStateException("once"));
				}
			});
		}

	}

	sealed interface Payment {

	}

	@StreamType("order.paid")
	record Paid(int id) implements Payment {
	}

	record Refunded(int id) implements Payment {
	}

	record Shipped(int id) {
	}

	static class Routed extends Recorder {

		@StreamListener(stream = "events", group = "g", onUnwantedType = "skip")
		@StreamListener(stream = "events", group = "strict")
		void on(Payment payment, @Header(StreamHeaders.GROUP) String group) {
			if (group.equals("g")) {
				note(payment);
			}
		}

		@StreamListener(stream = "events", group = "g")
		void on(Shipped shipped) {
			note(shipped);
		}

		@StreamListener(stream = "events", group = "g", types = "legacy")
		void on(Map<String, String> fields) {
			note(fields);
		}

	}

	static class Filters {

		@Bean
		ListenerFilter notZero() {
			return (message) -> !message.getPayload().equals(0);
		}

	}

	static class Batches extends Recorder {

		final Queue<Integer> sizes = new ConcurrentLinkedQueue<>();

		@StreamListener(stream = "numbers", group = "g", batchSize = "4", maxAttempts = "1", filter = "notZero")
		void on(List<Integer> numbers) {
			this.sizes.add(numbers.size());
			numbers.stream().filter((number) -> number >= 0).forEach(this::note);
			if (numbers.contains(-3)) {
				throw new BatchFailedException(numbers.indexOf(-3), new IllegalArgumentException("negative"));
			}
		}

	}

	static class Deferred extends Recorder {

		final Map<String, CompletableFuture<Void>> results = Map.of("a", new CompletableFuture<>(), "b",
				new CompletableFuture<>(), "c", new CompletableFuture<>());

		@StreamListener(stream = "work", group = "g", concurrency = "2", maxAttempts = "1")
		Mono<Void> on(String text) {
			note(text);
			return Mono.fromFuture(this.results.get(text));
		}

	}

	static class AckModes extends Recorder {

		@StreamListener(stream = "manual", group = "g", ackMode = "manual")
		void manual(String text, Acknowledgment acknowledgment) {
			note(acknowledgment);
		}

		@StreamListener(stream = "lossy", group = "g", ackMode = "none")
		void lossy(String text) {
			note(text);
			throw new IllegalStateException("lost");
		}

	}

	@EnableTransactionManagement
	static class Database {

		@Bean
		EmbeddedDatabase dataSource() {
			return new EmbeddedDatabaseBuilder().setType(EmbeddedDatabaseType.H2).generateUniqueName(true).build();
		}

		@Bean
		DataSourceTransactionManager transactionManager(DataSource dataSource) {
			return new DataSourceTransactionManager(dataSource);
		}

		@Bean
		JdbcTemplate jdbc(DataSource dataSource) {
			JdbcTemplate jdbc = new JdbcTemplate(dataSource);
			jdbc.execute("create table ledger (amount int)");
			return jdbc;
		}

	}

	static class Ledger extends Recorder {

		private final JdbcTemplate jdbc;

		Ledger(JdbcTemplate jdbc) {
			this.jdbc = jdbc;
		}

		@Transactional
		@StreamListener(stream = "single", group = "g")
		void book(int amount, @Header(StreamHeaders.ATTEMPT) int attempt) {
			this.jdbc.update("insert into ledger values (?)", amount);
			note("attempt " + attempt);
			TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
				@Override
				public void beforeCommit(boolean readOnly) {
					Assert.state(attempt > 1, "The first commit fails");
				}
			});
		}

		@Transactional
		@StreamListener(stream = "batched", group = "g", maxAttempts = "1")
		void book(List<Integer> amounts) {
			amounts.forEach((amount) -> this.jdbc.update("insert into ledger values (?)", amount));
			if (amounts.contains(-2)) {
				throw new BatchFailedException(amounts.indexOf(-2), new IllegalArgumentException("negative"));
			}
		}

	}

}
