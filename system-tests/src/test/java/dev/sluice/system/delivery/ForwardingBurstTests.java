package dev.sluice.system.delivery;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import dev.sluice.StreamListener;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;

import org.springframework.messaging.handler.annotation.SendTo;

import static dev.sluice.system.delivery.Orders.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** Results that are ready together, and so share script calls. */
class ForwardingBurstTests {

	private static final int COUNT = 300;

	@ServerTest
	void anInputThatWasTakenAwayAppendsNothingAndItsNeighboursAppendAll(TestServer server) {
		Orders orders = new Orders(server);
		orders.addNumbers(COUNT / 2);
		String taken = orders.add("taken").get(0);
		orders.addNumbers(COUNT / 2);
		Doubling doubling = new Doubling();
		server.app(doubling).start();
		eventually(() -> assertThat(doubling.started).hasValue(COUNT + 1));
		server.call("XCLAIM", "orders", "billing", "another", 0, taken);
		doubling.gate.complete(true);
		eventually(() -> assertThat(orders.pending()).isOne());
		assertThat(orders.ownerOf(taken)).isEqualTo("another");
		assertThat(server.entries("{orders}out")).extracting((entry) -> entry.get("payload"))
			.containsExactlyInAnyOrderElementsOf(Orders.numbers(COUNT / 2)
				.stream()
				.flatMap((number) -> Stream.of(number + "a", number + "b", number + "a", number + "b"))
				.toList());
	}

	static class Doubling {

		final AtomicInteger started = new AtomicInteger();

		final CompletableFuture<Boolean> gate = new CompletableFuture<>();

		@SendTo("{orders}out")
		@StreamListener(stream = "orders", group = "billing", concurrency = "400")
		CompletableFuture<List<String>> twice(String text) {
			this.started.incrementAndGet();
			return this.gate.thenApply((open) -> List.of(text + "a", text + "b"));
		}

	}

}
