package dev.sluice.system.jdbc;

import java.util.List;

import dev.sluice.SendOptions;
import dev.sluice.jdbc.StreamOutbox;
import dev.sluice.system.App;
import dev.sluice.system.AppBuilder;

import org.springframework.transaction.support.TransactionTemplate;

/** An instance with an outbox. */
record Sender(App app, StreamOutbox outbox, TransactionTemplate transaction) {

	static Sender start(AppBuilder builder, String... properties) {
		App app = builder.properties("sluice.outbox.enabled=true", "sluice.outbox.poll-interval=20ms")
			.properties(properties)
			.start();
		return new Sender(app, app.bean(StreamOutbox.class), app.bean(TransactionTemplate.class));
	}

	static SendOptions byCustomer(Order order) {
		return SendOptions.defaults().withKey(order.customer());
	}

	/** Sends orders, keyed by customer, in one transaction. */
	void commit(String stream, Order... orders) {
		this.transaction.execute((status) -> this.outbox.sendAll(stream, List.of(orders), Sender::byCustomer));
	}

}
