package dev.sluice.system.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.ObjectRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.StreamOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/** The steps of docs/migrating.md, with Spring Data Redis's own container. */
class MigrationTests {

	private final Queue<Order> before = new ConcurrentLinkedQueue<>();

	private final Queue<Thread> polling = new ConcurrentLinkedQueue<>();

	private final Billing billing = new Billing();

	@Test
	void theJavaOfThePageIsTheCodeOfThisTest() throws IOException {
		String example = Files.readString(Path.of("../docs/migrating.md")).replaceAll("(?s).*?```java(.*?)```.*", "$1");
		assertThat(Path.of("src/test/java", getClass().getName().replace('.', '/') + ".java")).content()
			.containsIgnoringWhitespaces(example);
	}

	@ServerTest
	void aGroupGoesOnWhereTheContainerStopped(TestServer server) {
		StringRedisTemplate redis = server.app().start().bean(StringRedisTemplate.class);
		server.call("XGROUP", "CREATE", "orders", "billing", "0", "MKSTREAM");
		redis.opsForStream().add(ObjectRecord.create("orders", new Order("handled", 1)));
		redis.opsForStream().add(ObjectRecord.create("orders", new Order("failed", 0)));
		consumeWithTheContainer(redis, 2);
		redis.opsForStream().add(ObjectRecord.create("orders", new Order("unread", 2)));
		redis.opsForStream().add("orders", Map.of("customer", "a map", "qty", "3"));

		server.app(this.billing).properties("sluice.listener.claim.lease=300ms").start();
		await().until(() -> this.billing.invoices.size() >= 3 && server.pending("orders", "billing") == 0);
		assertThat(this.billing.invoices).containsOnly(new Order("failed", 0), new Order("unread", 2),
				new Order("a map", 3));
		await().untilAsserted(() -> assertThat(server.callList("XINFO", "CONSUMERS", "orders", "billing").toString())
			.doesNotContain("container-1"));
	}

	@ServerTest
	void whatSluiceSendsToAFlatStreamIsAMapRecordButNoObjectRecord(TestServer server) {
		App app = server.app().properties("sluice.streams.orders.format.flat=true").start();
		app.bean(StreamTemplate.class).send("orders", new Order("Zoë", 3));
		StreamOperations<String, String, String> old = app.bean(StringRedisTemplate.class).opsForStream();
		assertThat(old.range("orders", Range.unbounded()).get(0).getValue())
			.isEqualTo(Map.of("customer", "Zoë", "qty", "3", "sluice-type", "Order"));
		assertThatIllegalArgumentException().isThrownBy(() -> old.range(Order.class, "orders", Range.unbounded()));
	}

	private void consumeWithTheContainer(StringRedisTemplate redis, int count) {
		StreamMessageListenerContainer<String, ObjectRecord<String, Order>> container = StreamMessageListenerContainer
			.create(redis.getRequiredConnectionFactory(),
					StreamMessageListenerContainerOptions.builder()
						.pollTimeout(Duration.ofMillis(20))
						.executor(this::start)
						.targetType(Order.class)
						.build());
		container.receive(Consumer.from("billing", "container-1"),
				StreamOffset.create("orders", ReadOffset.lastConsumed()), (record) -> {
					if (record.getValue().qty() > 0) {
						redis.opsForStream().acknowledge("billing", record);
					}
					this.before.add(record.getValue());
				});
		container.start();
		try {
			await().until(() -> this.before.size() == count);
		}
		finally {
			container.stop();
			// Its last read outlasts stop(), and would take the next entry
			await().until(() -> this.polling.stream().noneMatch(Thread::isAlive));
		}
	}

	private void start(Runnable poll) {
		Thread thread = new Thread(poll);
		this.polling.add(thread);
		thread.start();
	}

	private static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(10));
	}

	record Order(String customer, int qty) {
	}

	static class Billing {

		final Queue<Order> invoices = new ConcurrentLinkedQueue<>();

		@StreamListener(stream = "orders", group = "billing")
		void bill(Order order) {
			this.invoices.add(order);
		}

	}

}
