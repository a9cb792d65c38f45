package dev.sluice.sample;

import dev.sluice.EntryId;
import dev.sluice.SendOptions;
import dev.sluice.StreamTemplate;

import org.springframework.stereotype.Service;

@Service
class Orders {

	private final StreamTemplate streams;

	Orders(StreamTemplate streams) {
		this.streams = streams;
	}

	EntryId place(Order order) {
		return this.streams.send("orders", order, SendOptions.defaults().withKey(order.customer()));
	}

}
