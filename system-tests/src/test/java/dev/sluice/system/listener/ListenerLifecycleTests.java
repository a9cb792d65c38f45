package dev.sluice.system.listener;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.sluice.ListenerState;
import dev.sluice.SluiceConfigurationException;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.listener.ListenerEndpoint;
import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;

import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.context.annotation.Scope;
import org.springframework.util.ClassUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class ListenerLifecycleTests {

	@ServerTest
	void instancesThatStartTogetherShareOneGroupUnderDistinctNames(TestServer server) {
		server.add("old", "payload", "before");
		server.call("XGROUP", "CREATE", "old", "g", "$");
		Plain listener = new Plain();
		AppBuilder builder = server.app(listener)
			.properties("streams=orders,old", "sluice.listener.auto-startup=false");
		List<ListenerHandle> instances = Stream.generate(builder::start).limit(4).map(this::plain).toList();
		instances.stream().map(ListenerHandle::start).toList().forEach(CompletableFuture::join);
		assertThat(server.callList("XINFO", "GROUPS", "orders")).hasSize(1);
		assertThat(instances).extracting(ListenerHandle::consumerName).doesNotHaveDuplicates();

		List<String> sent = numbers(200);
		sent.forEach((text) -> server.add("orders", "payload", text));
		listener.seen(200);
		Recorder.awaitAcknowledged(server, "orders", "g");
		assertThat(listener.seen(200)).containsExactlyInAnyOrderElementsOf(sent);
	}

	@ServerTest
	void aBusyAndThenIdleListenerKeepsFewConnectionsAndSeldomReads(TestServer server) {
		long before = statistic(server, "total_connections_received");
		Plain listener = new Plain();
		server.app(listener).start().bean(StreamTemplate.class).sendAll("orders", numbers(10_000));
		listener.seen(10_000);
		Recorder.awaitAcknowledged(server, "orders", "g");
		assertThat(statistic(server, "total_connections_received") - before).isBetween(1L, 6L);

		long commands = statistic(server, "total_commands_processed");
		long start = System.nanoTime();
		Recorder.await().during(Duration.ofMillis(500)).until(() -> listener.seen(0).size() == 10_000);
		long idleCommands = statistic(server, "total_commands_processed") - commands;
		assertThat(idleCommands).isLessThan(40 * (1 + Duration.ofNanos(System.nanoTime() - start).toSeconds()));
	}

	@ServerTest
	void aCommandTimeoutShorterThanABlockingReadDoesNoHarm(TestServer server, Logs logs) {
		Plain listener = new Plain();
		ListenerHandle handle = plain(server.app(listener).properties("spring.data.redis.timeout=500ms").start());
		Recorder.await().during(Duration.ofMillis(900)).until(() -> handle.state() == ListenerState.RUNNING);
		server.add("orders", "payload", "late");
		assertThat(listener.seen(1)).containsExactly("late");
		assertThat(logs.warnings()).isEmpty();
	}

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void everyBroadcastListenerSeesAllThatFollowsItsStartInOrder(TestServer server) {
		server.add("news", "payload", "before");
		List<Broadcast> listeners = List.of(new Broadcast(), new Broadcast());
		listeners.forEach((listener) -> server.app(listener).start());
		List<String> sent = numbers(100);
		sent.forEach((text) -> server.add("news", "payload", text));
		listeners.forEach((listener) -> listener.gate.countDown());
		listeners.forEach((listener) -> assertThat(listener.seen(100)).isEqualTo(sent));
		assertThat(server.callList("XINFO", "GROUPS", "news")).isEmpty();
	}

	@ServerTest
	void aLazyBeansListenerReplaysHistoryAndCanBePausedAndStopped(TestServer server, Logs logs) {
		server.add("orders", "payload", "history");
		App app = server.app(Plain.class)
			.initializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
			.start();
		Recorder.await().until(() -> !logs.containing("replay").isEmpty());
		ListenerHandle handle = plain(app);
		Plain listener = app.bean(Plain.class);
		listener.seen(1);

		handle.pause();
		Recorder.await().until(() -> handle.state() == ListenerState.PAUSED);
		server.add("orders", "payload", "paused");
		Recorder.await().during(Duration.ofMillis(100)).until(() -> listener.seen(1).size() == 1);
		handle.resume();
		listener.seen(2);

		handle.stop().join();
		assertThat(handle.state()).isEqualTo(ListenerState.STOPPED);
		server.add("orders", "payload", "stopped");
		handle.start().join();
		assertThat(listener.seen(3)).containsExactly("history", "paused", "stopped");
	}

	@ServerTest
	void listenersRegisteredAtRunTimeOutlastARestartUntilTheyAreUnregistered(TestServer server) {
		App app = server.app(new Plain()).start();
		StreamListenerRegistry registry = app.bean(StreamListenerRegistry.class);
		Recorder tenants = new Recorder();
		ListenerHandle acme = registry.register(ListenerEndpoint.of("orders:acme", "g"), Integer.class,
				(message) -> tenants.note(message.getPayload()));
		Plain other = new Plain();
		registry.register(ListenerEndpoint.of("orders:other", "g"), other,
				ClassUtils.getMethod(Plain.class, "on", String.class));
		assertThatExceptionOfType(SluiceConfigurationException.class)
			.isThrownBy(
					() -> registry.register(ListenerEndpoint.of("x", "g").withId("plain"), String.class, tenants::note))
			.withMessageContaining("same id");
		plain(app).stop().join();

		app.context().pause();
		assertThat(registry.listeners()).extracting(ListenerHandle::state).containsOnly(ListenerState.STOPPED);
		app.context().restart();
		server.add("orders:acme", "payload", "1");
		server.add("orders:other", "payload", "2");
		assertThat(tenants.seen(1)).containsExactly(1);
		assertThat(other.seen(1)).containsExactly("2");
		assertThat(plain(app).state()).isEqualTo(ListenerState.STOPPED);

		registry.unregister("orders:acme-g").join();
		assertThat(acme.state()).isEqualTo(ListenerState.STOPPED);
		assertThatIllegalArgumentException().isThrownBy(() -> registry.listener("orders:acme-g"));
	}

	@ServerTest
	void aMisspeltIdOrABeanThatIsNoSingletonStopsStartUp(TestServer server) {
		assertThatException()
			.isThrownBy(server.app(new Plain()).properties("sluice.listeners.plane.concurrency=2")::start)
			.withStackTraceContaining("sluice.listeners.plane, but no listener has that id. Use one of [plain]");
		assertThatExceptionOfType(SluiceConfigurationException.class).isThrownBy(server.app(Prototype.class)::start)
			.withMessageContaining("no singleton");
	}

	private ListenerHandle plain(App app) {
		return app.bean(StreamListenerRegistry.class).listener("plain");
	}

	private static List<String> numbers(int count) {
		return IntStream.range(0, count).mapToObj(Integer::toString).toList();
	}

	private static long statistic(TestServer server, String name) {
		Matcher matcher = Pattern.compile(name + ":(\\d+)").matcher(server.callString("INFO", "stats"));
		assertThat(matcher.find()).as(name).isTrue();
		return Long.parseLong(matcher.group(1));
	}

	static class Plain extends Recorder {

		@StreamListener(stream = "${streams:orders}", group = "g", id = "plain")
		public void on(String text) {
			note(text);
		}

	}

	@Scope("prototype")
	static class Prototype extends Plain {

	}

	static class Broadcast extends Recorder {

		final CountDownLatch gate = new CountDownLatch(1);

		@StreamListener(stream = "news", broadcast = true)
		void on(String text) throws InterruptedException {
			this.gate.await();
			note(text);
		}

	}

}
