package dev.sluice;

import org.springframework.messaging.Message;

/**
 * Sees each entry that the application sends: with the template, in a transaction or not,
 * on a schedule, through the outbox or with {@code @SendTo}. Declare any number as beans,
 * and they are called in their order.
 */
@FunctionalInterface
public interface SendInterceptor {

	/**
	 * Called once for each entry, on the sender's thread and before the payload is
	 * encoded. It is not called again when the entry is released, relayed or resent. If
	 * this throws, the send fails and nothing is written.
	 * @param stream the stream's logical name
	 * @param message has the payload and all headers so far, among them
	 * {@link StreamHeaders#KEY} and {@link StreamHeaders#TYPE} if the sender has set them
	 * @return the message to send, which may have another payload and other headers
	 */
	Message<?> beforeSend(String stream, Message<?> message);

}
