package dev.sluice.internal.codec.json;

import java.math.BigDecimal;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.NumberInput;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;

/** Reads the current token as a number, and has a deserializer read another instead. */
final class Tokens {

	private Tokens() {
	}

	/** Returns the exact value of a number or a numeric text, or else {@code null}. */
	static @Nullable BigDecimal number(JsonParser parser) {
		JsonToken token = parser.currentToken();
		if (token == null || !(token.isNumeric() || token == JsonToken.VALUE_STRING)) {
			return null;
		}
		String text = parser.getString().strip();
		if (text.length() > parser.streamReadConstraints().getMaxNumberLength()
				|| !NumberInput.looksLikeValidNumber(text)) {
			return null;
		}
		try {
			return new BigDecimal(text);
		}
		catch (NumberFormatException ex) {
			throw new RefusedValueException(parser, "is out of range");
		}
	}

	/** Returns whether the current token is written with neither point nor exponent. */
	static boolean isInteger(JsonParser parser) {
		return parser.hasToken(JsonToken.VALUE_NUMBER_INT) || (parser.hasToken(JsonToken.VALUE_STRING)
				&& parser.getString().chars().noneMatch((c) -> c == '.' || c == 'e' || c == 'E'));
	}

	static boolean isWhole(BigDecimal number) {
		return number.scale() <= 0 || number.stripTrailingZeros().scale() <= 0;
	}

	/** Returns how many digits a number has before its point. */
	static long digits(BigDecimal number) {
		return (number.signum() == 0) ? 0 : (long) number.precision() - number.scale();
	}

	static Object read(JsonNode value, ValueDeserializer<?> deserializer, DeserializationContext context) {
		try (JsonParser parser = value.traverse(context)) {
			parser.nextToken();
			return deserializer.deserialize(parser, context);
		}
	}

}
