package dev.sluice.benchmarks;

import java.util.List;

import dev.sluice.eventstore.Aggregate;
import dev.sluice.eventstore.EventStore;

import org.springframework.util.Assert;

/**
 * The event store, with orders as its events. The system property
 * {@code benchmarks.events} sets the length of the long history.
 */
final class Events {

	private static final String STREAM = "customer:42";

	private static final int HISTORY = Integer.getInteger("benchmarks.events", 1_000_000);

	/** As many as a round of blocking sends. */
	private static final int APPENDS = Math.min(24_000, HISTORY);

	private static final List<Order> ORDERS = Order.numbers(1000);

	private Events() {
	}

	/** Appends one event at a time, from one thread. */
	static void append(Bench bench, String... properties) throws Exception {
		EventStore store = store(bench, properties);
		bench.rates(() -> bench.server.call("FLUSHALL"), () -> {
			for (int version = 0; version < APPENDS; version++) {
				store.append(STREAM, version, List.of(ORDERS.get(version % ORDERS.size())));
			}
			Assert.state(bench.server.callLong("XLEN", STREAM) == APPENDS, "The stream must hold each event once");
			return APPENDS;
		});
	}

	/** Folds a long history that has no snapshot. */
	static void replay(Bench bench) throws Exception {
		EventStore store = store(bench);
		bench.server.call("FLUSHALL");
		for (int version = 0; version < HISTORY; version += ORDERS.size()) {
			store.append(STREAM, version, ORDERS);
		}
		long events = store.version(STREAM);
		Aggregate<Long, Order> turnover = Aggregate.of(Long.class, Order.class, () -> 0L,
				(sum, order) -> sum + order.cents());
		bench.rates(() -> {
		}, () -> {
			Assert.state(store.load(turnover, STREAM).state() == events * ORDERS.get(0).cents(),
					"Each event must count once");
			return (int) events;
		});
	}

	/** Reports how much the server grows by each event, with all keys and overhead. */
	static void memory(Bench bench, int eventsPerAggregate, String... properties) {
		EventStore store = store(bench, properties);
		bench.server.call("FLUSHALL");
		int events = Math.min(50_000, HISTORY);
		for (int i = 0; i < events; i++) {
			store.append("customer:" + i / eventsPerAggregate, i % eventsPerAggregate,
					List.of(ORDERS.get(i % ORDERS.size())));
		}
		// What a flush frees, since the server's buffers change over a longer time
		long full = usedMemory(bench);
		bench.server.call("FLUSHALL", "SYNC");
		Bench.report("bytes", (full - usedMemory(bench)) / (double) events);
	}

	private static long usedMemory(Bench bench) {
		return Long
			.parseLong(bench.server.callString("INFO", "memory").replaceAll("(?s).*\\bused_memory:(\\d+).*", "$1"));
	}

	private static EventStore store(Bench bench, String... properties) {
		return bench.sluice(Bench.Application.class, properties).getBean(EventStore.class);
	}

}
