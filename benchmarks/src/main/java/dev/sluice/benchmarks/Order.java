package dev.sluice.benchmarks;

import java.util.List;
import java.util.stream.IntStream;

import tools.jackson.databind.json.JsonMapper;

/** The workload's payload, 140 bytes as JSON. */
public record Order(String orderId, String customer, String sku, int quantity, long cents, String note, long sentAt) {

	static final JsonMapper JSON = JsonMapper.shared();

	static Order number(int number) {
		return new Order("order-" + (10_000_000 + number), "customer-" + (1000 + number % 1000), "A-22", 3, 12_990,
				"at side door", 1_700_000_000_000L);
	}

	static List<Order> numbers(int count) {
		return IntStream.range(0, count).mapToObj(Order::number).toList();
	}

	static Order parse(byte[] json) {
		return JSON.readValue(json, Order.class);
	}

	Order sentAt(long time) {
		return new Order(this.orderId, this.customer, this.sku, this.quantity, this.cents, this.note, time);
	}

	byte[] json() {
		return JSON.writeValueAsBytes(this);
	}

}
