package com.example.shop;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import com.example.shop.Stock.Delivered;
import dev.sluice.StreamListener;
import dev.sluice.eventstore.Aggregate;
import dev.sluice.jdbc.Inbox;
import dev.sluice.jdbc.StreamOutbox;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Takes events from their feed through the inbox and the outbox to another stream. */
@Configuration(proxyBeanMethods = false)
class Warehouse {

	static final Aggregate<Stock, Delivered> STOCK = Aggregate
		.of(Stock.class, Delivered.class, () -> new Stock(0), Stock::apply)
		.withSnapshotsEvery(1);

	static final List<Delivered> shelved = new CopyOnWriteArrayList<>();

	private final StreamOutbox outbox;

	Warehouse(StreamOutbox outbox) {
		this.outbox = outbox;
	}

	@Bean
	static Aggregate<Stock, Delivered> stock() {
		return STOCK;
	}

	@Inbox
	@StreamListener(stream = "stock", group = "receiving")
	void receive(Delivered event) {
		this.outbox.send("shelves", event);
	}

	@StreamListener(stream = "shelves", group = "shelving")
	void shelve(Delivered event) {
		shelved.add(event);
	}

}
