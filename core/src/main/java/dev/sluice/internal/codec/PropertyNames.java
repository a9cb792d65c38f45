package dev.sluice.internal.codec;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.sluice.internal.codec.json.RefusedValueException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.DeserializationProblemHandler;
import tools.jackson.databind.node.ObjectNode;

/**
 * Binds a name that differs from its property's only in letter case and separators, such
 * as {@code customer_id}, which Jackson would ignore. Jackson's first reading only
 * notices one, so that other entries pay nothing; a second gets the names put right.
 * Thread-safe.
 */
final class PropertyNames extends DeserializationProblemHandler {

	private static final Pattern SEPARATORS = Pattern.compile("(?<=[^-_ ])[-_ ]+");

	/** In a second reading, the names that still have no better spelling beside them. */
	private static final Object ALONE = new Object();

	private final Map<Class<?>, Map<String, String>> byClass = new ConcurrentHashMap<>();

	/** Returns what all spellings of a name have in common. */
	static String fold(String name) {
		boolean separated = name.indexOf('_') > -1 || name.indexOf('-') > -1 || name.indexOf(' ') > -1;
		return (separated ? SEPARATORS.matcher(name).replaceAll("") : name).toLowerCase(Locale.ROOT);
	}

	/** Puts the names of a tree right, and returns the reader for its second reading. */
	static ObjectReader respell(JsonNode tree, PayloadShape shape, ObjectReader reader) {
		Set<String> alone = new HashSet<>();
		respell(tree, shape, alone);
		return reader.withAttribute(ALONE, alone);
	}

	private static void respell(JsonNode node, PayloadShape shape, Set<String> alone) {
		if (!(node instanceof ObjectNode object)) {
			node.forEach((element) -> respell(element, shape.child(""), alone));
			return;
		}
		Map<String, Long> alike = object.propertyNames()
			.stream()
			.collect(Collectors.groupingBy(PropertyNames::fold, Collectors.counting()));
		for (String name : List.copyOf(object.propertyNames())) {
			String own = shape.isClosed() ? Objects.requireNonNullElse(shape.spelling(name), name) : name;
			if (!object.has(own)) {
				object.set(own, object.remove(name));
			}
			else if (alike.getOrDefault(fold(name), 0L) == 1) {
				alone.add(name);
			}
		}
		object.forEachEntry((name, value) -> respell(value, shape.child(name), alone));
	}

	@Override
	public boolean handleUnknownProperty(DeserializationContext context, JsonParser parser,
			ValueDeserializer<?> deserializer, Object bean, String name) {
		String own = this.byClass.computeIfAbsent(deserializer.handledType(), (type) -> folded(deserializer))
			.get(fold(name));
		boolean shadowed = context.getAttribute(ALONE) instanceof Set<?> alone && !alone.contains(name);
		if (own != null && !own.equals(name) && !shadowed) {
			throw new RefusedValueException(parser, "has " + ConversionErrors.quote(name) + " where the property is "
					+ ConversionErrors.quote(own) + ". Add @JsonAlias, or give the mapper a naming strategy");
		}
		return false;
	}

	private static Map<String, String> folded(ValueDeserializer<?> deserializer) {
		return Stream.ofNullable(deserializer.getKnownPropertyNames())
			.flatMap(Collection::stream)
			.map(Object::toString)
			.collect(Collectors.toMap(PropertyNames::fold, Function.identity(), (first, second) -> first));
	}

}
