package dev.sluice.listener;

/**
 * Runs around each call of every listener method, on the thread that makes the call, so
 * that {@code try} and {@code finally} can set and remove a thread's context. Declare any
 * number as beans: the first in their order is outermost. They run inside the
 * {@link ListenerInterceptor}s, and outside the method's own transaction.
 */
@FunctionalInterface
public interface ListenerAdvice {

	/**
	 * Makes the call with {@link ListenerCall#proceed()}, or leaves it out with
	 * {@link ListenerCall#skip()}. The attempt fails if this throws, if it does neither,
	 * or if it hides the method's exception without skipping.
	 */
	void around(ListenerCall call) throws Exception;

}
