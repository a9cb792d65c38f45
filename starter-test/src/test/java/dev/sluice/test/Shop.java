package dev.sluice.test;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;

import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;

/** An application with two stages, whose first one fails as often as an order says. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
class Shop {

	final List<Invoice> booked = new CopyOnWriteArrayList<>();

	volatile boolean mended;

	@StreamListener(stream = "orders", group = "billing", maxAttempts = "2", retryInitialDelay = "5m")
	@SendTo("invoices")
	Invoice bill(Order order, @Header(StreamHeaders.ATTEMPT) int attempt) {
		if (attempt <= order.failures() && !this.mended) {
			throw new IllegalStateException("Payment declined");
		}
		return new Invoice(order.sku());
	}

	@StreamListener(stream = "invoices", group = "accounts")
	void book(Invoice invoice) {
		this.booked.add(invoice);
	}

	record Order(String sku, int failures) {
	}

	record Invoice(String sku) {
	}

}
