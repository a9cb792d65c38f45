package dev.sluice.system.delivery;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import dev.sluice.StreamListener;
import dev.sluice.admin.GroupInfo;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.util.ClassUtils;

import static dev.sluice.system.delivery.Orders.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** What needs a process of its own: one that halts, and one with a small heap. */
class CrashTests {

	@TempDir
	Path directory;

	@ServerTest
	void anEntryThatHaltsTheJvmIsDeadLetteredAndNoneOfItsNeighboursIs(TestServer server) throws Exception {
		Orders orders = new Orders(server);
		orders.addNumbers(100);
		orders.add("halt");
		orders.addNumbers(100);
		int halts = 0;
		while (run(server, "--sluice.listener.retry.max-attempts=1",
				"--sluice.listener.concurrency=4") == Child.HALTED) {
			assertThat(++halts).isLessThanOrEqualTo(2);
		}
		assertThat(halts).isPositive();
		assertThat(orders.deadLetters()).singleElement().satisfies((letter) -> {
			assertThat(letter).containsEntry("payload", "halt");
			assertThat(letter.get("sluice-cause")).contains("ran alone");
		});
	}

	@RealServerTest
	void megabyteEntriesRightAfterTinyOnesAreConsumedInASmallHeap(TestServer server) throws Exception {
		Orders orders = new Orders(server);
		orders.addNumbers(5000);
		// One script for all would keep a primary silent for long enough to be replaced
		for (int i = 0; i < 40; i++) {
			server.call("EVAL",
					"local body = string.rep('x', 1048576) for i = 1, 10 do redis.call('XADD', KEYS[1], '*', 'payload', body) end",
					1, "orders");
		}
		assertThat(run(server, "--sluice.listener.claim.lease=30s")).isZero();
		assertThat(Files.readString(this.directory.resolve("out"))).contains("handled 5400 entries");
		assertThat(orders.deadLetters()).isEmpty();
	}

	@ServerTest
	void anOversizedEntryIsDeadLetteredWholeAndTheNextIsHandled(TestServer server) {
		Orders orders = new Orders(server);
		orders.add("x".repeat(3000), "small");
		Billing billing = new Billing();
		server.app(billing).properties("sluice.streams.orders.max-entry-size=2KB").start();
		eventually(() -> assertThat(orders.deadPayloads()).containsExactly("x".repeat(3000)));
		assertThat(orders.deadLetters().get(0).get("sluice-cause")).contains("3007 bytes", "2048");
		eventually(() -> assertThat(billing.started()).containsExactly("small"));
	}

	@ServerTest
	void bodiesBeyondTheByteBudgetAreFetchedLaterInTheirOrder(TestServer server) {
		Orders orders = new Orders(server);
		orders.addNumbers(200);
		List<String> large = Orders.numbers(20).stream().map((number) -> number + "x".repeat(50_000)).toList();
		large.forEach(orders::add);
		Billing billing = new Billing();
		server.app(billing).properties("sluice.listener.max-prefetch-size=128KB").start();
		eventually(() -> assertThat(billing.succeeded).hasSize(220));
		assertThat(billing.succeeded().subList(200, 220).equals(large)).isTrue();
	}

	private int run(TestServer server, String... arguments) throws Exception {
		List<String> command = new ArrayList<>(
				List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m",
						"-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1", "-Dsluice.listener.claim.lease=500ms",
						"-cp", System.getProperty("java.class.path"), Child.class.getName()));
		server.connectionProperties().forEach((property) -> command.add("--" + property));
		command.addAll(List.of(arguments));
		Path out = this.directory.resolve("out");
		Process process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(out.toFile()).start();
		try {
			assertThat(process.waitFor(90, TimeUnit.SECONDS)).as(Files.readString(out)).isTrue();
			assertThat(process.exitValue()).as(Files.readString(out)).isIn(0, Child.HALTED);
			return process.exitValue();
		}
		finally {
			process.destroyForcibly();
		}
	}

	/** Runs until the group has handled everything. */
	static class Child {

		static final int HALTED = 42;

		private final AtomicInteger handled = new AtomicInteger();

		@StreamListener(stream = "orders", group = "billing")
		void bill(byte[] payload) {
			if (payload[0] == 'h') {
				Runtime.getRuntime().halt(HALTED);
			}
			this.handled.incrementAndGet();
		}

		public static void main(String[] args) {
			var context = new AnnotationConfigApplicationContext();
			context.getEnvironment().getPropertySources().addFirst(new SimpleCommandLinePropertySource(args));
			context.register(Child.class);
			List<Class<?>> configurations = new ArrayList<>(
					List.of(JacksonAutoConfiguration.class, DataRedisAutoConfiguration.class));
			ImportCandidates.load(AutoConfiguration.class, null)
				.getCandidates()
				.stream()
				.filter((name) -> name.startsWith("dev.sluice."))
				.forEach((name) -> configurations.add(ClassUtils.resolveClassName(name, null)));
			context.register(Configurations.getClasses(AutoConfigurations.of(configurations.toArray(Class<?>[]::new))));
			context.refresh();
			StreamAdmin admin = context.getBean(StreamAdmin.class);
			await().atMost(Duration.ofSeconds(80))
				.until(() -> admin.group("orders", "billing").filter(Child::isDone).isPresent());
			System.out.println("handled " + context.getBean(Child.class).handled + " entries");
			context.close();
		}

		private static boolean isDone(GroupInfo group) {
			return group.pending() == 0 && group.lag().orElse(1) == 0;
		}

	}

}
