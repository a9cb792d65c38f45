package dev.sluice.benchmarks;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

import dev.sluice.embedded.EmbeddedStreamServer;

import org.springframework.util.Assert;

/** What a stream costs the embedded server when all its entries become pending. */
final class Growth {

	private static final int PAGE = 1000;

	private static final int WARM_UPS = 2;

	private static final int ROUNDS = 5;

	private Growth() {
	}

	static void measure(int entries) throws Exception {
		for (int round = -WARM_UPS; round < ROUNDS; round++) {
			Bench.awaitTurn();
			try (EmbeddedStreamServer server = EmbeddedStreamServer.builder()
				.maxMemory(Runtime.getRuntime().maxMemory())
				.build()
				.start()) {
				Bench bench = new Bench(server.port());
				long empty = heap();
				double millis = millis(() -> addAndRead(bench, entries));
				long bytes = heap() - empty;
				millis += millis(() -> claimAndAck(bench, entries));
				if (round >= 0) {
					Bench.report("ms", millis);
					Bench.report("kB", bytes / 1e3);
				}
				bench.server.close();
			}
		}
	}

	private static void addAndRead(Bench bench, int entries) {
		bench.fill(entries, false);
		bench.rewind();
		for (int read = 0; read < entries; read += PAGE) {
			bench.server.call("XREADGROUP", "GROUP", Bench.GROUP, "first", "COUNT", PAGE, "STREAMS", Bench.STREAM, ">");
		}
		Assert.state(bench.pending() == entries, "Not every entry is pending");
	}

	/** Acks in a random order, so that a list which is quick only at its ends shows. */
	private static void claimAndAck(Bench bench, int entries) {
		List<Object> ids = new ArrayList<>();
		for (Object cursor = "0-0"; ids.size() < entries;) {
			List<Object> page = bench.server.callList("XAUTOCLAIM", Bench.STREAM, Bench.GROUP, "second", 0, cursor,
					"COUNT", PAGE, "JUSTID");
			cursor = page.get(0);
			ids.addAll((List<?>) page.get(1));
		}
		Collections.shuffle(ids, new Random(1));
		for (int acked = 0; acked < entries; acked += PAGE) {
			List<Object> command = new ArrayList<>(List.of("XACK", Bench.STREAM, Bench.GROUP));
			command.addAll(ids.subList(acked, acked + PAGE));
			bench.server.call(command.toArray());
		}
		Assert.state(bench.pending() == 0, "Not every entry is acked");
	}

	private static double millis(Runnable work) {
		long start = System.nanoTime();
		work.run();
		return (System.nanoTime() - start) / 1e6;
	}

	private static long heap() {
		ManagementFactory.getMemoryMXBean().gc();
		return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
	}

}
