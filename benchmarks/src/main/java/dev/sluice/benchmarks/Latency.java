package dev.sluice.benchmarks;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

import dev.sluice.StreamListener;
import io.lettuce.core.api.async.RedisAsyncCommands;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * The time from when a send was meant to happen until its handler has the order. One
 * producer serves all contestants.
 */
final class Latency {

	private static final int PER_SECOND = 2000;

	/**
	 * Each contestant has a stream of its own, since it listens between its turns too.
	 */
	private static final String OURS = "orders-a";

	private static final String PEERS = "orders-b";

	private static final Recorder recorder = new Recorder(3);

	private static final AtomicInteger handled = new AtomicInteger();

	private Latency() {
	}

	static void sluice(Bench bench) throws IOException {
		prepare(bench, OURS);
		Bench.listener(bench.sluice(Timing.class)).start().join();
		measure(bench, OURS);
	}

	static void springData(Bench bench) throws IOException {
		prepare(bench, PEERS);
		PeerConsumers.container(bench.pooledFactory(), PEERS, Latency::record, () -> {
		});
		measure(bench, PEERS);
	}

	private static void prepare(Bench bench, String stream) {
		bench.server.call("XGROUP", "CREATE", stream, Bench.GROUP, "0", "MKSTREAM");
	}

	private static void measure(Bench bench, String stream) throws IOException {
		RedisAsyncCommands<byte[], byte[]> commands = bench.lettuce().async();
		// Faster at first, so that the compiler has finished before the measured rounds
		send(commands, stream, 4 * PER_SECOND, 8);
		send(commands, stream, PER_SECOND, 3);
		for (int round = 0; round < 15; round++) {
			Bench.awaitTurn();
			recorder.reset();
			send(commands, stream, PER_SECOND, 2);
			Histogram histogram = recorder.getIntervalHistogram();
			Bench.report("p50", histogram.getValueAtPercentile(50) / 1000.0);
			Bench.report("p99", histogram.getValueAtPercentile(99) / 1000.0);
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private static void send(RedisAsyncCommands<byte[], byte[]> commands, String stream, int perSecond, int seconds) {
		handled.set(0);
		Order order = Order.number(1);
		long start = System.nanoTime();
		for (int i = 0; i < perSecond * seconds; i++) {
			long intended = start + i * 1_000_000_000L / perSecond;
			while (System.nanoTime() < intended) {
				LockSupport.parkNanos(intended - System.nanoTime());
			}
			commands.xadd(Bench.bytes(stream), Bench.bytes("payload"), order.sentAt(intended).json(),
					Bench.bytes("type"), Bench.bytes("Order"));
		}
		Bench.until(() -> handled.get() == perSecond * seconds);
	}

	private static void record(Order order) {
		recorder.recordValue(System.nanoTime() - order.sentAt());
		handled.incrementAndGet();
	}

	static final class Timing {

		@StreamListener(stream = OURS, group = Bench.GROUP)
		void handle(Order order) {
			record(order);
		}

	}

}
