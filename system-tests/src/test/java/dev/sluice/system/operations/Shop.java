package dev.sluice.system.operations;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.sluice.StreamListener;

/** Bills orders, and declines those with the word "bad" until it is mended. */
class Shop {

	static final String DECLINED = "Card 4111 was declined";

	final List<String> billed = new CopyOnWriteArrayList<>();

	volatile boolean mended;

	@StreamListener(stream = "orders", group = "billing", maxAttempts = "2", retryInitialDelay = "10ms")
	void bill(String order) {
		if (order.contains("bad") && !this.mended) {
			throw new IllegalStateException(DECLINED + ": " + order);
		}
		this.billed.add(order);
	}

}
