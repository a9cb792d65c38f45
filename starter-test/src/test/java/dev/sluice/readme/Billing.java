package dev.sluice.readme;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.sluice.StreamListener;

import org.springframework.stereotype.Component;

@Component
class Billing {

	final List<Order> billed = new CopyOnWriteArrayList<>();

	// Returns: acked. Throws: retried, then dead-lettered.
	@StreamListener(stream = "orders", group = "billing")
	void bill(Order order) {
		this.billed.add(order);
	}

}
