package dev.sluice.system.listener;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import dev.sluice.EntryId;
import dev.sluice.FailureOutcome;
import dev.sluice.ListenerErrorHandler;
import dev.sluice.ListenerFailure;
import dev.sluice.SendException;
import dev.sluice.SendInterceptor;
import dev.sluice.SendOptions;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.eventstore.EventStore;
import dev.sluice.jdbc.StreamOutbox;
import dev.sluice.system.DatabaseTest;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestDatabase;
import dev.sluice.system.TestServer;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

import static dev.sluice.system.listener.Recorder.await;
import static dev.sluice.system.listener.Recorder.entries;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class HeaderPropagationTests {

	private static final String NAMES = "sluice.listener.propagate-headers=Tenant, correlation-id";

	@DatabaseTest
	void everyKindOfSendGetsTheNamedHeadersAndPassesTheInterceptorOnce(TestDatabase database, TestServer server) {
		server.add("in", "payload", "x", "tenant", "a", "correlation-id", "1", "private", "p");
		Recorder intercepted = new Recorder();
		SendInterceptor interceptor = (stream, message) -> {
			intercepted.note(message.getPayload() + " " + message.getHeaders().get("tenant"));
			return MessageBuilder.fromMessage(message).setHeader("thread", Thread.currentThread().getName()).build();
		};
		database.app(EveryKind.class, interceptor).properties(NAMES, "sluice.outbox.enabled=true").start();

		List<String> kinds = List.of("direct", "async", "all", "scheduled", "staged", "outbox", "forwarded");
		assertThat(entries(server, "out", kinds.size())).allSatisfy((entry) -> {
			assertThat(entry).containsEntry("tenant", "a")
				.containsEntry("correlation-id", "1")
				.doesNotContainKey("private");
			assertThat(entry.get("thread")).startsWith("sluice-in-g-");
		});
		assertThat(intercepted.seen(0)).isEqualTo(kinds.stream().map((kind) -> kind + " a").toList());
	}

	@ServerTest
	void anInterceptorMayChangeAnythingOrRefuseTheSend(TestServer server) {
		SendInterceptor first = (stream, message) -> {
			Assert.state(!message.getPayload().equals("refused"), "not allowed");
			return MessageBuilder.withPayload(message.getPayload() + " " + message.getHeaders().get(StreamHeaders.KEY))
				.copyHeaders(message.getHeaders())
				.removeHeader("secret")
				.setHeader("changed", "new")
				.setHeader(StreamHeaders.KEY, "k2")
				.build();
		};
		SendInterceptor second = (stream, message) -> MessageBuilder.fromMessage(message)
			.setHeader("seen", stream + " " + message.getHeaders().get("changed"))
			.build();
		StreamTemplate streams = server.app(first, second).start().bean(StreamTemplate.class);

		streams.send("out", "x",
				SendOptions.defaults()
					.withKey("k")
					.withType("t")
					.withHeaders(Map.of("secret", "s", "changed", "old", "kept", "1")));

		assertThatExceptionOfType(SendException.class).isThrownBy(() -> streams.send("out", "refused"))
			.withMessageContaining("not allowed");
		assertThat(server.entries("out")).containsExactly(Map.of("payload", "x k", "type", "t", "sluice-key", "k2",
				"changed", "new", "kept", "1", "seen", "out new"));
	}

	@ServerTest
	void aSendKeepsItsOwnValueAndNeverGetsAnotherEntrys(TestServer server) {
		server.add("plain", "payload", "first", "tenant", "a");
		server.add("plain", "payload", "bare");
		server.add("plain", "payload", "own", "tenant", "a");
		server.add("plain", "payload", "fail", "tenant", "b");
		Stream.of("a", "b")
			.forEach((tenant) -> server.add("batch", "payload", tenant, "tenant", tenant, "correlation-id", "1"));
		server.add("shared", "payload", "waits");
		server.add("shared", "payload", "waits", "tenant", "c");
		server.add("shared", "payload", "completes", "tenant", "d");
		server.app(Senders.class).properties(NAMES).start();

		assertThat(sent(server, 8)).containsExactlyInAnyOrder("first a null", "bare null null", "own null null",
				"failure b null", "[a, b] null 1", "waits null null", "waits c null", "completes d null");
		assertThat(server.entries("out")).anySatisfy((entry) -> assertThat(entry).containsEntry("TENANT", "mine"));
	}

	@ServerTest
	void micrometersPropagationTakesThemToOtherThreads(TestServer server) {
		for (String stream : List.of("executor", "reactor")) {
			server.add(stream, "payload", stream, "tenant", "a");
			server.add(stream, "payload", stream);
		}
		try {
			server.app(Senders.class).properties(NAMES, "spring.reactor.context-propagation=auto").start();

			assertThat(sent(server, 4)).containsExactlyInAnyOrder("executor a null", "executor null null",
					"reactor a null", "reactor null null");
		}
		finally {
			Hooks.disableAutomaticContextPropagation();
		}
	}

	@ServerTest
	void theyPassThroughTheCallbackOfASendAndThroughAnEventToItsProjection(TestServer server) {
		Stream.of("a", "b").forEach((tenant) -> server.add("chained", "payload", tenant, "tenant", tenant));
		server.add("chained", "payload", "bare");
		server.app(Chained.class).properties(NAMES, "sluice.event-store.feeds=account").start();

		assertThat(sent(server, 6)).containsExactlyInAnyOrder("a a null", "b b null", "bare null null",
				"opened a a null", "opened b b null", "opened bare null null");
	}

	@ServerTest
	void aHeaderThatDescribesOneMessageCannotBeNamed(TestServer server) {
		for (String name : List.of("sluice-key", "id", "x-*")) {
			assertThatException()
				.isThrownBy(server.app().properties("sluice.listener.propagate-headers=" + name)::start)
				.withStackTraceContaining("propagate-headers");
		}
	}

	private static List<String> sent(TestServer server, int count) {
		return entries(server, "out", count).stream()
			.map((entry) -> entry.get("payload") + " " + entry.get("tenant") + " " + entry.get("correlation-id"))
			.toList();
	}

	record EveryKind(StreamTemplate streams, StreamOutbox outbox, TransactionTemplate transaction) {

		@SendTo("out")
		@StreamListener(stream = "in", group = "g")
		String on(String text) {
			this.streams.send("out", "direct");
			this.streams.sendAsync("out", "async").join();
			this.streams.sendAll("out", List.of("all"));
			this.streams.schedule("out", "scheduled", Duration.ofMillis(1));
			this.transaction.executeWithoutResult((status) -> {
				this.streams.send("out", "staged", SendOptions.defaults().withAfterCommit(true));
				this.outbox.send("out", "outbox");
			});
			return "forwarded";
		}

	}

	record Opened(String owner) {
	}

	record Chained(StreamTemplate streams, EventStore events) {

		@StreamListener(stream = "chained", group = "g")
		CompletableFuture<EntryId> on(String text) {
			this.events.append("account:" + text, 0, List.of(new Opened(text)));
			return this.streams.sendAsync("first", text).thenCompose((id) -> this.streams.sendAsync("out", text));
		}

		@StreamListener(stream = "account", group = "g")
		void project(Opened event) {
			this.streams.send("out", "opened " + event.owner());
		}

	}

	static class Senders implements ListenerErrorHandler {

		private final SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();

		private final CompletableFuture<Void> shared = new CompletableFuture<>();

		private final StreamTemplate streams;

		Senders(StreamTemplate streams) {
			this.streams = streams;
			this.executor.setTaskDecorator(new ContextPropagatingTaskDecorator());
		}

		@StreamListener(stream = "plain", group = "g")
		void plain(String text) {
			Assert.state(!text.equals("fail"), text);
			this.streams.send("out", text,
					text.equals("own") ? SendOptions.defaults().withHeader("TENANT", "mine") : SendOptions.defaults());
		}

		@StreamListener(stream = "batch", group = "g")
		void batch(List<String> texts) {
			this.streams.send("out", texts.toString());
		}

		/** One entry's call completes the results of the others, on its own thread. */
		@SendTo("out")
		@StreamListener(stream = "shared", group = "g", concurrency = "3")
		CompletableFuture<String> shared(String text) {
			if (text.equals("completes")) {
				await().until(() -> this.shared.getNumberOfDependents() == 2);
				this.shared.complete(null);
			}
			return this.shared.thenApply((done) -> text);
		}

		@StreamListener(stream = "executor", group = "g")
		CompletableFuture<Void> executor(String text) {
			return this.executor.submitCompletable(() -> plain(text));
		}

		@StreamListener(stream = "reactor", group = "g")
		Mono<EntryId> reactor(String text) {
			return Mono.delay(Duration.ofMillis(1))
				.flatMap((tick) -> Mono.fromFuture(this.streams.sendAsync("out", text)));
		}

		@Override
		public FailureOutcome handle(ListenerFailure failure) {
			this.streams.send("out", "failure");
			return FailureOutcome.drop();
		}

	}

}
