package dev.sluice.listener;

import java.lang.reflect.Method;
import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.messaging.Message;

/**
 * One call of a listener method, as a {@link ListenerAdvice} sees it. Not for
 * implementing: it may gain methods.
 */
public interface ListenerCall {

	/** Returns the id of the listener. */
	String listenerId();

	/** Returns the method that is called. */
	Method method();

	/** Returns the message that the method gets, or those of its batch. */
	List<Message<?>> messages();

	/**
	 * Returns a header, in whatever letter case it was sent. For a batch this is
	 * {@code null} unless all its entries have the same value.
	 */
	@Nullable Object header(String name);

	/**
	 * Calls the next advice, or the method, and throws what that throws. It does not wait
	 * for the result of an asynchronous method. It may be called again after a failure.
	 */
	void proceed() throws Exception;

	/** Has the entries acknowledged and counted as skipped, once the advice returns. */
	void skip();

}
