package dev.sluice.system.jdbc;

import java.util.List;

import dev.sluice.system.TestServer;
import tools.jackson.databind.json.JsonMapper;

public record Order(String customer, int n) {

	/** Returns the numbers of the orders in a stream. */
	static List<Integer> numbers(TestServer server, String key) {
		return all(server, key).stream().map(Order::n).toList();
	}

	static List<Order> all(TestServer server, String key) {
		return server.entries(key)
			.stream()
			.map((entry) -> JsonMapper.shared().readValue(entry.get("payload"), Order.class))
			.toList();
	}

	String json() {
		return JsonMapper.shared().writeValueAsString(this);
	}

}
