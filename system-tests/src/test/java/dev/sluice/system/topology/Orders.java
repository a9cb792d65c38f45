package dev.sluice.system.topology;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;

import org.springframework.messaging.handler.annotation.Header;

/**
 * An ordered listener on each stream of {@link Traffic}. Some first attempts fail, so
 * that the scripts behind retries and blocked keys run too.
 */
class Orders {

	final Queue<Integer> handled = new ConcurrentLinkedQueue<>();

	@StreamListener(stream = "orders", group = "billing", ordering = "key", concurrency = "4")
	@StreamListener(stream = "payments", group = "billing", ordering = "key", concurrency = "4")
	void handle(String payload, @Header(StreamHeaders.ATTEMPT) int attempt) {
		int number = Integer.parseInt(payload);
		if (number % 101 == 0 && attempt == 1) {
			throw new IllegalStateException("card declined");
		}
		this.handled.add(number);
	}

}
