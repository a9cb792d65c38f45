package dev.sluice.listener.internal;

import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;

import dev.sluice.StreamType;
import dev.sluice.internal.codec.TypeNames;

import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;

/** Works out which type names a method wants, and as what class each is read. */
final class WantedTypes {

	private WantedTypes() {
	}

	/**
	 * Returns the payload types by name, or none for a method that takes every entry.
	 * @param alone whether no other method shares the listener
	 */
	static Map<String, ResolvableType> of(ListenerMethod method, ResolvableType payload, boolean alone) {
		if (method.types().contains("")) {
			throw method.mistake("has an empty name in types", "Give the name, or remove it.");
		}
		Class<?> type = payload.toClass();
		Map<String, ResolvableType> wanted = new LinkedHashMap<>();
		if (isFamily(type)) {
			addFamily(method, type, wanted);
			if (!wanted.keySet().containsAll(method.types())) {
				throw method.mistake("has types " + method.types() + ", but the subtypes of " + type.getSimpleName()
						+ " are named " + wanted.keySet(), "List only those, or rename one with @StreamType.");
			}
			if (!method.types().isEmpty()) {
				wanted.keySet().retainAll(method.types());
			}
		}
		else if (!method.types().isEmpty()) {
			method.types().forEach((name) -> wanted.put(name, payload));
		}
		else if (!alone) {
			if ((isAbstract(type) || isGeneral(type)) && !AnnotatedElementUtils.isAnnotated(type, StreamType.class)) {
				throw method.mistake(
						"shares its stream and group with other methods, but " + type.getSimpleName()
								+ " does not say which entries it wants",
						"Name them in the types attribute, or give the method its own group (if broadcast, its own id).");
			}
			wanted.put(TypeNames.of(type), payload);
		}
		return wanted;
	}

	private static void addFamily(ListenerMethod method, Class<?> type, Map<String, ResolvableType> wanted) {
		if (!isAbstract(type)) {
			ResolvableType other = wanted.put(TypeNames.of(type), ResolvableType.forClass(type));
			if (other != null && other.toClass() != type) {
				throw method.mistake("takes " + other + " and " + type.getName() + ", which are both named '"
						+ TypeNames.of(type) + "'", "Rename one with @StreamType.");
			}
		}
		else if (!isFamily(type)) {
			throw method.mistake(
					"takes a sealed type whose subtype " + type.getName()
							+ " is abstract and not sealed, so its entries would go unhandled",
					"Seal that subtype too.");
		}
		if (isFamily(type)) {
			for (Class<?> subtype : type.getPermittedSubclasses()) {
				addFamily(method, subtype, wanted);
			}
		}
	}

	/** The compiler also seals an enum whose constants have bodies. */
	private static boolean isFamily(Class<?> type) {
		return type.isSealed() && !type.isEnum() && !isGeneral(type);
	}

	private static boolean isAbstract(Class<?> type) {
		return Modifier.isAbstract(type.getModifiers()) && !type.isEnum();
	}

	private static boolean isGeneral(Class<?> type) {
		return type.isPrimitive() || type.isArray() || type.getName().startsWith("java.");
	}

}
