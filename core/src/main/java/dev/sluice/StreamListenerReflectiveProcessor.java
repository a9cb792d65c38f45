package dev.sluice;

import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Set;

import com.fasterxml.jackson.annotation.JsonSubTypes;

import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.core.ResolvableType;
import org.springframework.messaging.handler.annotation.MessageMappingReflectiveProcessor;

/**
 * Adds to the hints of a message-handling method the subtypes that its types permit or
 * declare to Jackson, which its signature does not name.
 */
final class StreamListenerReflectiveProcessor extends MessageMappingReflectiveProcessor {

	private final BindingReflectionHintsRegistrar binding = new BindingReflectionHintsRegistrar();

	@Override
	protected void registerMethodHints(ReflectionHints hints, Method method) {
		super.registerMethodHints(hints, method);
		Set<Class<?>> seen = new HashSet<>();
		for (int i = 0; i < method.getParameterCount(); i++) {
			registerSubtypes(hints, ResolvableType.forMethodParameter(method, i), seen);
		}
		registerSubtypes(hints, ResolvableType.forMethodReturnType(method), seen);
	}

	private void registerSubtypes(ReflectionHints hints, ResolvableType declared, Set<Class<?>> seen) {
		Class<?> type = declared.toClass();
		if (!seen.add(type)) {
			return;
		}
		for (ResolvableType generic : declared.getGenerics()) {
			registerSubtypes(hints, generic, seen);
		}
		JsonSubTypes named = type.getAnnotation(JsonSubTypes.class);
		for (JsonSubTypes.Type subtype : (named != null) ? named.value() : new JsonSubTypes.Type[0]) {
			this.binding.registerReflectionHints(hints, subtype.value());
			registerSubtypes(hints, ResolvableType.forRawClass(subtype.value()), seen);
		}
		// Only a type within itself is cut short: a second List may hold something else
		seen.remove(type);
		if (type.isSealed()) {
			for (Class<?> subtype : type.getPermittedSubclasses()) {
				this.binding.registerReflectionHints(hints, subtype);
				registerSubtypes(hints, ResolvableType.forRawClass(subtype), seen);
			}
		}
	}

}
