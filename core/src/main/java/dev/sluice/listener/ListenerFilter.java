package dev.sluice.listener;

import org.springframework.messaging.Message;

/**
 * Picks the entries that a method is called with. Name the bean in the {@code filter}
 * attribute of {@code @StreamListener}.
 */
@FunctionalInterface
public interface ListenerFilter {

	/**
	 * Decides on one entry, also in a batch. If this throws, that entry's attempt fails.
	 * @param message has the payload that the method would get
	 * @return {@code false} to acknowledge the entry unhandled, and count it as skipped
	 */
	boolean accept(Message<?> message);

}
