package dev.sluice.system.listener;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import dev.sluice.BatchFailedException;
import dev.sluice.EntryId;
import dev.sluice.FailureOutcome;
import dev.sluice.ListenerErrorHandler;
import dev.sluice.ListenerFailure;
import dev.sluice.SendInterceptor;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.listener.ListenerInterceptor;
import dev.sluice.system.DatabaseTest;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestDatabase;
import dev.sluice.system.TestServer;
import reactor.core.publisher.Sinks;

import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.sluice.system.listener.Recorder.await;
import static dev.sluice.system.listener.Recorder.entries;
import static org.assertj.core.api.Assertions.assertThat;

/** One tenant's call completes a future on which another tenant's work depends. */
class SharedFutureTests {

	private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

	@ServerTest
	void aSendInTheCallbackDoesNotGetTheHeadersOfTheEntryThatCompletesIt(TestServer server, Logs logs) {
		server.add("sends", "payload", "waits", "tenant", "a");
		server.add("sends", "payload", "completes", "tenant", "b");
		server.app(Sends.class).properties("sluice.listener.propagate-headers=tenant").start();

		assertThat(sent(server, 4)).containsExactly("future null", "sink null", "completed b", "own callback b");
		assertThat(logs.containing("gets no propagated headers")).hasSize(1);
	}

	@DatabaseTest
	void theCallbackOfItsOwnSendInATransactionStillGetsThem(TestDatabase database, TestServer server) {
		server.add("staged", "payload", "x", "tenant", "a");
		database.app(Staged.class).properties("sluice.listener.propagate-headers=tenant").start();

		assertThat(sent(server, 2)).containsExactly("first a", "second a");
	}

	@ServerTest
	void whatSluiceCallsNextDoesNotRunOnTheThreadThatCompletesIt(TestServer server) {
		server.add("forwarded", "payload", "x");
		server.add("failing", "payload", "x");
		Stream.of("bad", "good").forEach((payload) -> server.add("batch", "payload", payload));
		Waiting waiting = new Waiting();
		server.app(waiting, stamp()).start();
		await().until(() -> waiting.futures.size() == 3
				&& waiting.futures.values().stream().allMatch((future) -> future.getNumberOfDependents() > 0));

		TENANT.set("another");
		try {
			waiting.futures.get("forwarded").complete("result");
			waiting.futures.get("failing").completeExceptionally(new IllegalStateException());
			waiting.futures.get("batch")
				.completeExceptionally(new BatchFailedException(0, new IllegalStateException()));
		}
		finally {
			TENANT.remove();
		}

		assertThat(waiting.seen(3)).containsExactlyInAnyOrder("failing null", "batch null", "[good] null");
		assertThat(sent(server, 1)).containsExactly("result null");
	}

	@ServerTest
	void aResultIsSentWithWhatItsOwnInterceptorHasSet(TestServer server) {
		server.add("forwarded", "payload", "x", "tenant", "a");
		Waiting waiting = new Waiting();
		server.app(waiting, stamp(), new ListenerInterceptor() {

			@Override
			public Message<?> beforeHandle(String listenerId, Message<?> message) {
				TENANT.set(message.getHeaders().get("tenant", String.class));
				return message;
			}

		}).start();
		await().until(() -> waiting.futures.values().stream().anyMatch((future) -> future.getNumberOfDependents() > 0));

		waiting.futures.get("forwarded").complete("result");

		assertThat(sent(server, 1)).containsExactly("result a");
	}

	private static SendInterceptor stamp() {
		return (stream, message) -> MessageBuilder.fromMessage(message).setHeader("tenant", TENANT.get()).build();
	}

	private static List<String> sent(TestServer server, int count) {
		return entries(server, "out", count).stream()
			.map((entry) -> entry.get("payload") + " " + entry.get("tenant"))
			.toList();
	}

	record Staged(StreamTemplate streams, TransactionTemplate transaction) {

		@StreamListener(stream = "staged", group = "g")
		CompletableFuture<EntryId> on(String text) {
			return this.transaction.execute((status) -> this.streams.sendAsync("out", "first")
				.thenCompose((id) -> this.streams.sendAsync("out", "second")));
		}

	}

	static class Sends {

		private final CompletableFuture<String> future = new CompletableFuture<>();

		private final Sinks.One<String> sink = Sinks.one();

		private final StreamTemplate streams;

		Sends(StreamTemplate streams) {
			this.streams = streams;
		}

		@StreamListener(stream = "sends", group = "g", concurrency = "2")
		CompletableFuture<?> on(String text) {
			if (text.equals("waits")) {
				return CompletableFuture.allOf(this.sink.asMono().doOnNext(this::send).toFuture(),
						this.future.thenAccept(this::send));
			}
			await().until(() -> this.future.getNumberOfDependents() == 1);
			this.future.complete("future");
			this.sink.tryEmitValue("sink").orThrow();
			send("completed");
			return this.future.thenRun(() -> send("own callback"));
		}

		private void send(String text) {
			this.streams.send("out", text);
		}

	}

	static class Waiting extends Recorder implements ListenerErrorHandler {

		final Map<String, CompletableFuture<String>> futures = new ConcurrentHashMap<>();

		@SendTo("out")
		@StreamListener(stream = "forwarded", group = "g")
		CompletableFuture<String> forwarded() {
			return future("forwarded");
		}

		@StreamListener(stream = "failing", group = "g")
		CompletableFuture<String> failing() {
			return future("failing");
		}

		@StreamListener(stream = "batch", group = "g")
		CompletableFuture<String> batch(List<String> texts) {
			if (texts.get(0).equals("bad")) {
				return future("batch");
			}
			note(texts + " " + TENANT.get());
			return CompletableFuture.completedFuture(null);
		}

		@Override
		public FailureOutcome handle(ListenerFailure failure) {
			note(failure.stream() + " " + TENANT.get());
			return FailureOutcome.drop();
		}

		private CompletableFuture<String> future(String name) {
			return this.futures.computeIfAbsent(name, (absent) -> new CompletableFuture<>());
		}

	}

}
