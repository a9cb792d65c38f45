package dev.sluice.eventstore.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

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
	private record Upcast(Delivery target, Entry entry) implements Delivery {

		@Override
		public String stream() {
			return this.target.stream();
		}

		@Override
		public int partition() {
			return this.target.partition();
		}

		@Override
		public int attempt() {
			return this.target.attempt();
		}

		@Override
		public long fencingToken() {
			return this.target.fencingToken();
		}

		@Override
		public void skip() {
			this.target.skip();
		}

		@Override
		public void fail(Throwable cause) {
			this.target.fail(cause);
		}

		@Override
		public boolean canForwardTo(String streamKey) {
			return this.target.canForwardTo(streamKey);
		}

		@Override
		public void forward(String streamKey, List<byte[][]> outputs) {
			this.target.forward(streamKey, outputs);
		}

		@Override
		public <T> T inContext(Supplier<T> work) {
			return this.target.inContext(work);
		}

		@Override
		public void ack() {
			this.target.ack();
		}

		@Override
		public void nack() {
			this.target.nack();
		}

		@Override
		public void nack(Duration delay) {
			this.target.nack(delay);
		}

		@Override
		public void release() {
			this.target.release();
		}

		@Override
		public void reject(String reason) {
			this.target.reject(reason);
		}

		@Override
		public String toString() {
			return this.target.toString();
		}

	}

}
