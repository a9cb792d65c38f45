package dev.sluice.internal.codec.json;

import java.util.TimeZone;

import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.jsontype.TypeDeserializer;

import org.springframework.util.StringUtils;

/**
 * Refuses the name of a class, which Jackson would load and initialize, and that of an
 * unknown time zone, which it would take for GMT.
 */
final class ExactNames extends DelegatingDeserializer {

	ExactNames(ValueDeserializer<?> jacksons) {
		super(jacksons);
	}

	static boolean guards(Class<?> type) {
		return type == Class.class || type == JavaType.class || type == TimeZone.class;
	}

	@Override
	protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> other) {
		return new ExactNames(other);
	}

	@Override
	public Object deserialize(JsonParser parser, DeserializationContext context) {
		check(parser);
		return super.deserialize(parser, context);
	}

	@Override
	public Object deserializeWithType(JsonParser parser, DeserializationContext context, TypeDeserializer types) {
		check(parser);
		return super.deserializeWithType(parser, context, types);
	}

	private void check(JsonParser parser) {
		if (handledType() != TimeZone.class) {
			throw new RefusedValueException(parser, "names a class, and none is loaded by a name from Redis. "
					+ "Take it as a String, or give it a deserializer that chooses among your classes");
		}
		if (parser.hasToken(JsonToken.VALUE_STRING) && !parser.getString().isBlank()) {
			String id = parser.getString().strip();
			try {
				// These two are no zones to the JDK, and GMT is what they mean
				StringUtils.parseTimeZoneString((id.equals("Z") || id.equals("+00:00")) ? "GMT" : id);
			}
			catch (IllegalArgumentException ex) {
				throw new RefusedValueException(parser, "is not a valid TimeZone");
			}
		}
	}

}
