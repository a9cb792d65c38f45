package dev.sluice.eventstore.internal;

import java.util.ArrayList;
import java.util.List;

import dev.sluice.internal.spi.DelegatingDelivery;
import dev.sluice.internal.spi.Delivery;
import dev.sluice.internal.spi.DeliveryHandler;
import dev.sluice.internal.spi.Entry;
import dev.sluice.internal.spi.HandlerDecorator;
import dev.sluice.internal.spi.ListenerSettings;

import org.springframework.messaging.converter.MessageConversionException;

/** Upcasts the events that a listener receives, before their type chooses a method. */
public final class FeedUpcasting implements HandlerDecorator {

	private final Upcasters upcasters;

	public FeedUpcasting(Upcasters upcasters) {
		this.upcasters = upcasters;
	}

	@Override
	public DeliveryHandler decorate(ListenerSettings listener, DeliveryHandler handler) {
		if (this.upcasters.isEmpty()) {
			return handler;
		}
		return (deliveries) -> {
			List<Delivery> current = new ArrayList<>(deliveries.size());
			for (Delivery delivery : deliveries) {
				try {
					Entry entry = this.upcasters.upcast(delivery.entry());
					current.add((entry == delivery.entry()) ? delivery : new Upcast(delivery, entry));
				}
				catch (MessageConversionException ex) {
					delivery.fail(ex);
				}
			}
			return current.isEmpty() ? null : handler.handle(current);
		};
	}

	/** A delivery that shows another entry. A dead letter still gets the stored one. */
	private record Upcast(Delivery target, Entry entry) implements DelegatingDelivery {

		@Override
		public String toString() {
			return this.target.toString();
		}

	}

}
