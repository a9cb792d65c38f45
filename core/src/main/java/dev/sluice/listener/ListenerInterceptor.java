package dev.sluice.listener;

import org.jspecify.annotations.Nullable;

import org.springframework.messaging.Message;

/**
 * Sees each entry before and after its method, in every listener. Declare any number as
 * beans: they are called in their order before the method, and in reverse after it. To
 * set a thread's context for the method, prefer a {@link ListenerAdvice}.
 */
public interface ListenerInterceptor {

	/**
	 * Called on the method's thread, except for a batch without {@code batch.group-by}:
	 * what one entry leaves on the thread must not be taken for the others'. If this
	 * throws, that entry's attempt fails.
	 * @param message has the payload that the method would get
	 * @return the message to go on with, whose payload must be of the same type
	 */
	default Message<?> beforeHandle(String listenerId, Message<?> message) {
		return message;
	}

	/**
	 * Called once for each {@link #beforeHandle} that returned: on the same thread, which
	 * waits for the result of an asynchronous method. What this throws is logged.
	 * @param failure why the entry was not handled, or {@code null}
	 */
	default void afterHandle(String listenerId, Message<?> message, @Nullable Throwable failure) {
	}

}
