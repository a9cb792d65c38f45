package dev.sluice.system.listener;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.sluice.ListenerState;
import dev.sluice.SendOptions;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;

import org.springframework.util.Assert;

import static dev.sluice.system.listener.Recorder.await;
import static org.assertj.core.api.Assertions.assertThat;

class KeyTurnTests {

	@ServerTest
	void entriesOfOneKeyNeverOverlapAndKeepTheirOrderInAnyKindOfListener(TestServer server) {
		Checking checking = new Checking();
		StreamTemplate streams = server.app(checking)
			.properties("sluice.listener.concurrency=6", "sluice.listener.batch.size=7",
					"sluice.listener.batch.max-wait=1ms", "sluice.listener.retry.max-attempts=1")
			.start()
			.bean(StreamTemplate.class);
		Random random = new Random(14);
		List<Step> steps = IntStream.range(0, 600)
			.mapToObj((n) -> new Step("k" + random.nextInt(1 + n % 12), n))
			.toList();

		streams.sendAll("steps", steps, (step) -> SendOptions.defaults().withKey(step.key()));

		for (String kind : List.of("plain", "async", "batch", "async-batch", "halved", "broadcast")) {
			List<Step> expected = steps.stream().filter((step) -> !kind.equals("halved") || !step.isBad()).toList();
			await().until(() -> checking.started(kind).size() >= expected.size());
			assertThat(byKey(checking.started(kind))).as(kind).isEqualTo(byKey(expected));
		}
		assertThat(checking.overlaps).isEmpty();
	}

	@ServerTest
	void otherEntriesPassAKeyThatWaitsAlsoOnAnotherStreamOrFromAKeyField(TestServer server) {
		IntStream.range(0, 50).forEach((n) -> server.add("a", "payload", "hot" + n, "sluice-key", "hot"));
		server.add("a", "payload", "field", "customer", "hot");
		server.add("a", "payload", "cold", "sluice-key", "cold");
		Held held = new Held();
		server.app(held).properties("sluice.listener.key-field=customer").start();
		held.seen(2);
		server.add("b", "payload", "elsewhere", "sluice-key", "hot");
		server.add("b", "payload", "bare1");
		server.add("b", "payload", "bare2");

		assertThat(held.seen(4)).containsExactlyInAnyOrder("hot0", "cold", "bare1", "bare2");
		held.gate.complete(null);
		assertThat(held.seen(55)).endsWith("hot49", "field", "elsewhere");
	}

	@ServerTest
	void orderingNoneLetsThemRunAtOnce(TestServer server) {
		IntStream.range(0, 3).forEach((n) -> server.add("a", "payload", "hot" + n, "sluice-key", "hot"));
		Held held = new Held();
		server.app(held).properties("sluice.listener.ordering=none").start();

		assertThat(held.seen(3)).hasSize(3);
		held.gate.complete(null);
	}

	@ServerTest
	void whatWaitsIsBoundedKeepsItsPlacePastTheLeaseAndIsHandedBackAtAPause(TestServer server, Logs logs) {
		List<String> all = IntStream.range(0, 100).mapToObj((n) -> "hot" + n).toList();
		all.forEach((payload) -> server.add("a", "payload", payload, "sluice-key", "hot"));
		Held held = new Held();
		App app = server.app(held)
			.properties("sluice.listener.max-prefetch=20", "sluice.listener.claim.lease=300ms")
			.start();

		await().until(() -> !logs.containing("has been handling").isEmpty());
		assertThat(server.pending("a", "g")).isEqualTo(21);
		assertThat(ownedByTheListener(server)).isEqualTo(21);
		ListenerHandle listener = app.bean(StreamListenerRegistry.class).listener("a-b-g");
		listener.pause();
		await().until(() -> ownedByTheListener(server) == 1);
		held.gate.complete(null);
		listener.resume();
		assertThat(held.seen(100)).containsExactlyInAnyOrderElementsOf(all);
	}

	@ServerTest
	void aListenerWithoutAcksPilesUpNothingBehindAKeyThatAStopWouldLose(TestServer server, Logs logs) {
		IntStream.range(0, 100).forEach((n) -> server.add("a", "payload", "hot" + n, "sluice-key", "hot"));
		Held held = new Held();
		App app = server.app(held)
			.properties("sluice.listener.ack-mode=none", "sluice.listener.claim.lease=300ms")
			.start();
		await().until(() -> !logs.containing("has been handling").isEmpty());

		ListenerHandle listener = app.bean(StreamListenerRegistry.class).listener("a-b-g");
		CompletableFuture<Void> stopped = listener.stop();
		await().until(() -> listener.state() == ListenerState.STOPPING);
		held.gate.complete(null);
		stopped.join();

		assertThat(held.seen(1)).hasSizeLessThanOrEqualTo(16);
		listener.start().join();
		assertThat(held.seen(100)).hasSize(100).endsWith("hot99");
	}

	@ServerTest
	void groupingABatchKeepsTheOrderOfEachKey(TestServer server) {
		Random random = new Random(15);
		List<Step> steps = IntStream.range(0, 200).mapToObj((n) -> new Step("k" + random.nextInt(9), n)).toList();
		Grouped grouped = new Grouped();
		App app = server.app(grouped).properties("sluice.listener.batch.group-by=colour").start();
		app.bean(StreamTemplate.class)
			.sendAll("steps", steps,
					(step) -> SendOptions.defaults().withKey(step.key()).withHeader("colour", "c" + step.n() % 3));

		for (Queue<Step> started : List.of(grouped.alone, grouped.beside)) {
			await().until(() -> started.size() == steps.size());
			assertThat(byKey(started)).isEqualTo(byKey(steps));
		}
		assertThat(grouped.seen(1)).as("colours in a call").containsOnly(1L);
	}

	private static long ownedByTheListener(TestServer server) {
		return server.callList("XPENDING", "a", "g", "-", "+", 1000)
			.stream()
			.map((pending) -> String.valueOf(((List<?>) pending).get(1)))
			.filter((owner) -> !owner.isEmpty() && !owner.startsWith("sluice-"))
			.count();
	}

	private static Map<String, List<Step>> byKey(Collection<Step> steps) {
		return steps.stream().collect(Collectors.groupingBy(Step::key));
	}

	record Step(String key, int n) {

		boolean isBad() {
			return this.n % 41 == 0;
		}

	}

	static class Held extends Recorder {

		final CompletableFuture<Void> gate = new CompletableFuture<>();

		@StreamListener(stream = { "a", "b" }, group = "g", concurrency = "8")
		CompletableFuture<Void> on(String text) {
			note(text);
			return this.gate.copy();
		}

	}

	static class Grouped extends Recorder {

		final Queue<Step> alone = new ConcurrentLinkedQueue<>();

		final Queue<Step> beside = new ConcurrentLinkedQueue<>();

		@StreamListener(stream = "steps", group = "alone")
		void alone(List<Step> steps) {
			start(steps, this.alone);
		}

		@StreamListener(stream = "steps", group = "beside", concurrency = "4")
		void beside(List<Step> steps) {
			start(steps, this.beside);
		}

		private void start(List<Step> steps, Queue<Step> started) {
			note(steps.stream().map((step) -> step.n() % 3).distinct().count());
			started.addAll(steps);
		}

	}

	static class Checking {

		final Set<String> overlaps = ConcurrentHashMap.newKeySet();

		private final Set<String> running = ConcurrentHashMap.newKeySet();

		private final Map<String, Queue<Step>> started = new ConcurrentHashMap<>();

		Queue<Step> started(String kind) {
			return this.started.computeIfAbsent(kind, (absent) -> new ConcurrentLinkedQueue<>());
		}

		@StreamListener(stream = "steps", group = "plain")
		void plain(Step step) {
			work("plain", List.of(step)).join();
		}

		@StreamListener(stream = "steps", group = "async")
		CompletableFuture<Void> async(Step step) {
			return work("async", List.of(step));
		}

		@StreamListener(stream = "steps", group = "batch")
		void batch(List<Step> steps) {
			work("batch", steps).join();
		}

		@StreamListener(stream = "steps", group = "async-batch")
		CompletableFuture<Void> asyncBatch(List<Step> steps) {
			return work("async-batch", steps);
		}

		@StreamListener(stream = "steps", group = "halved")
		void halved(List<Step> steps) {
			Assert.state(steps.stream().noneMatch(Step::isBad), "bad");
			work("halved", steps).join();
		}

		@StreamListener(stream = "steps", broadcast = true)
		void broadcast(Step step) {
			work("broadcast", List.of(step)).join();
		}

		/** Ends a moment later on another thread, so that calls have room to overlap. */
		private CompletableFuture<Void> work(String kind, List<Step> steps) {
			Set<String> keys = steps.stream().map((step) -> kind + " " + step.key()).collect(Collectors.toSet());
			keys.stream().filter((key) -> !this.running.add(key)).forEach(this.overlaps::add);
			started(kind).addAll(steps);
			return CompletableFuture.runAsync(() -> this.running.removeAll(keys),
					CompletableFuture.delayedExecutor(200, TimeUnit.MICROSECONDS, Runnable::run));
		}

	}

}
