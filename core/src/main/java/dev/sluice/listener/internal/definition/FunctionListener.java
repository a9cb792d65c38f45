package dev.sluice.listener.internal.definition;

import java.lang.reflect.Method;
import java.util.function.Consumer;

import org.springframework.messaging.Message;
import org.springframework.util.ClassUtils;

/** Gives a function that was registered in code the form of a listener method. */
public record FunctionListener<T>(Class<T> payloadType, Consumer<Message<T>> function) {

	public static final Method METHOD = ClassUtils.getMethod(FunctionListener.class, "accept", Message.class);

	public void accept(Message<T> message) {
		this.function.accept(message);
	}

}
