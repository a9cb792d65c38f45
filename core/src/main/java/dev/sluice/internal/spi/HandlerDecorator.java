package dev.sluice.internal.spi;

/** Wraps the handler of every listener, as observation does. */
@FunctionalInterface
public interface HandlerDecorator {

	DeliveryHandler decorate(ListenerSettings listener, DeliveryHandler handler);

}
