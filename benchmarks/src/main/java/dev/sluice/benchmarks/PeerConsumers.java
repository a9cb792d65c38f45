package dev.sluice.benchmarks;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

import dev.sluice.testbed.Loopback;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.async.RedisAsyncCommands;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RStream;
import org.redisson.api.stream.StreamMessageId;
import org.redisson.api.stream.StreamReadGroupArgs;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import tools.jackson.databind.ObjectReader;

import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;
import org.springframework.data.redis.stream.Subscription;

/**
 * What teams write by hand, with their best settings: a pool, and 100 entries to a read.
 */
final class PeerConsumers {

	private static final int BATCH = 100;

	/** Those that ack singly would take minutes over the whole backlog. */
	private static final int FEW = 20_000;

	private static final byte[] PAYLOAD = Bench.bytes("payload");

	private PeerConsumers() {
	}

	static void springData(Bench bench) throws Exception {
		LettuceConnectionFactory factory = bench.pooledFactory();
		springData(bench, factory, (order) -> {
		});
	}

	static void springDataForwarding(Bench bench) throws Exception {
		LettuceConnectionFactory factory = bench.pooledFactory();
		StringRedisTemplate template = new StringRedisTemplate(factory);
		springData(bench, factory, (order) -> template.opsForStream()
			.add("out", Map.of("payload", Order.JSON.writeValueAsString(order), "type", "Order")));
	}

	private static void springData(Bench bench, LettuceConnectionFactory factory, Consumer<Order> handler)
			throws Exception {
		AtomicReference<@Nullable Subscription> last = new AtomicReference<>();
		AtomicInteger handled = new AtomicInteger();
		bench.rates(() -> {
			bench.rewind();
			handled.set(0);
		}, () -> {
			CountDownLatch done = new CountDownLatch(1);
			Subscription subscription = container(factory, Bench.STREAM, handler, () -> {
				if (handled.incrementAndGet() == FEW) {
					Objects.requireNonNull(last.get()).cancel();
					done.countDown();
				}
			});
			last.set(subscription);
			done.await();
			return FEW;
		}, () -> Bench.until(() -> !Objects.requireNonNull(last.get()).isActive()));
	}

	static Subscription container(LettuceConnectionFactory factory, String stream, Consumer<Order> handler,
			Runnable afterAck) {
		StringRedisTemplate template = new StringRedisTemplate(factory);
		StreamMessageListenerContainer<String, MapRecord<String, String, String>> container = StreamMessageListenerContainer
			.create(factory,
					StreamMessageListenerContainerOptions.builder()
						.batchSize(BATCH)
						.pollTimeout(Duration.ofSeconds(2))
						.build());
		Subscription subscription = container.receive(
				org.springframework.data.redis.connection.stream.Consumer.from(Bench.GROUP, "peer"),
				StreamOffset.create(stream, ReadOffset.lastConsumed()), (entry) -> {
					handler.accept(Order.JSON.readValue(entry.getValue().get("payload"), Order.class));
					template.opsForStream().acknowledge(Bench.GROUP, entry);
					afterAck.run();
				});
		container.start();
		return subscription;
	}

	static void redisson(Bench bench, boolean ackEach) throws Exception {
		Config config = new Config();
		config.useSingleServer().setAddress("redis://" + Loopback.HOST + ":" + bench.port);
		RStream<String, String> stream = Redisson.create(config).getStream(Bench.STREAM, StringCodec.INSTANCE);
		int total = ackEach ? FEW : 10 * FEW;
		bench.rates(bench::rewind, () -> {
			int handled = 0;
			while (handled < total) {
				Map<StreamMessageId, Map<String, String>> entries = stream.readGroup(Bench.GROUP, "peer",
						StreamReadGroupArgs.neverDelivered().count(BATCH));
				for (Map.Entry<StreamMessageId, Map<String, String>> entry : entries.entrySet()) {
					handled += Integer
						.signum(Order.JSON.readValue(entry.getValue().get("payload"), Order.class).quantity());
					if (ackEach) {
						stream.ack(Bench.GROUP, entry.getKey());
					}
				}
				if (!ackEach) {
					stream.ack(Bench.GROUP, entries.keySet().toArray(StreamMessageId[]::new));
				}
			}
			return handled;
		});
	}

	/**
	 * The next read is in flight while a batch is handled, and each batch has one ack
	 * that is not waited for.
	 */
	static void lettuce(Bench bench, int batch) throws Exception {
		RedisAsyncCommands<byte[], byte[]> commands = bench.lettuce().async();
		ObjectReader reader = Order.JSON.readerFor(Order.class);
		byte[] key = Bench.bytes(Bench.STREAM);
		byte[] group = Bench.bytes(Bench.GROUP);
		int total = bench.backlog();
		bench.rates(bench::rewind, () -> {
			int handled = 0;
			Future<Long> ack = CompletableFuture.completedFuture(0L);
			Future<List<StreamMessage<byte[], byte[]>>> read = read(commands, batch);
			while (handled < total) {
				List<StreamMessage<byte[], byte[]>> entries = read.get();
				read = read(commands, batch);
				String[] ids = new String[entries.size()];
				for (int i = 0; i < ids.length; i++) {
					ids[i] = entries.get(i).getId();
					handled += Integer.signum(reader.<Order>readValue(payload(entries.get(i))).quantity());
				}
				ack = commands.xack(key, group, ids);
			}
			ack.get();
			return handled;
		});
	}

	@SuppressWarnings("unchecked")
	private static Future<List<StreamMessage<byte[], byte[]>>> read(RedisAsyncCommands<byte[], byte[]> commands,
			int batch) {
		return commands.xreadgroup(io.lettuce.core.Consumer.from(Bench.bytes(Bench.GROUP), Bench.bytes("peer")),
				XReadArgs.Builder.count(batch), XReadArgs.StreamOffset.lastConsumed(Bench.bytes(Bench.STREAM)));
	}

	private static byte[] payload(StreamMessage<byte[], byte[]> entry) {
		for (Map.Entry<byte[], byte[]> field : entry.getBody().entrySet()) {
			if (Arrays.equals(field.getKey(), PAYLOAD)) {
				return field.getValue();
			}
		}
		throw new IllegalStateException("The entry has no payload");
	}

}
