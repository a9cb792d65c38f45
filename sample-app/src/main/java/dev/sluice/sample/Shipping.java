package dev.sluice.sample;

import dev.sluice.StreamListener;
import jakarta.validation.Valid;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.stereotype.Component;

/** Ships for several customers at once, and each customer's orders in order. */
@Component
class Shipping {

	private static final Log logger = LogFactory.getLog(Shipping.class);

	@StreamListener(stream = "orders", group = "shipping", ordering = "key", keyField = "customer", concurrency = "4")
	@SendTo("parcels")
	Parcel ship(@Valid Order order) {
		logger.info("Shipped " + order);
		return new Parcel(order.customer(), order.sku(), order.qty());
	}

}
