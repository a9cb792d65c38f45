package dev.sluice.internal.codec;

import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.sluice.StreamType;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** The logical names of payload types, which senders write and listeners choose by. */
public final class TypeNames {

	private static final ClassValue<String> NAMES = new ClassValue<>() {

		@Override
		protected String computeValue(Class<?> type) {
			return find(type);
		}

	};

	private TypeNames() {
	}

	/** Returns the name that {@link StreamType} gives, or else the simple class name. */
	public static String of(Class<?> type) {
		return NAMES.get(type);
	}

	private static String find(Class<?> type) {
		StreamType declared = AnnotatedElementUtils.getMergedAnnotation(type, StreamType.class);
		if (declared != null) {
			return declared.value();
		}
		// Proxies, and enum constants with a body, go by the class that their author
		// named
		if (type.isAnonymousClass() || ClassUtils.getUserClass(type) != type) {
			return find(type.getSuperclass());
		}
		if (type.getName().startsWith("java.")) {
			// "ListN" or "SingletonMap" would change with the size of the payload
			for (Class<?> contract : List.of(Map.class, List.class, Set.class)) {
				if (contract.isAssignableFrom(type)) {
					return contract.getSimpleName();
				}
			}
		}
		return type.getSimpleName();
	}

}
