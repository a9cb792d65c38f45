package dev.sluice.internal.codec.json;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

import org.springframework.util.ClassUtils;

/** What the Java types that are read from a number can hold. */
enum NumberKind {

	BOOLEAN(0, 1), BYTE(Byte.MIN_VALUE, Byte.MAX_VALUE),

	/** An element of a {@code byte[]}, which most languages write without a sign. */
	OCTET(Byte.MIN_VALUE, 255),

	SHORT(Short.MIN_VALUE, Short.MAX_VALUE), INT(Integer.MIN_VALUE, Integer.MAX_VALUE),
	LONG(Long.MIN_VALUE, Long.MAX_VALUE), BIG_INTEGER, FLOAT, DOUBLE,

	/** A {@code Number}, which is also what an {@code Object} or a map's value gets. */
	ANY,

	/** Jackson would take a number for the character's code. */
	CHAR;

	private static final Map<Class<?>, NumberKind> BY_TYPE = Map.ofEntries(Map.entry(Boolean.class, BOOLEAN),
			Map.entry(Byte.class, BYTE), Map.entry(Short.class, SHORT), Map.entry(Integer.class, INT),
			Map.entry(AtomicInteger.class, INT), Map.entry(Long.class, LONG), Map.entry(AtomicLong.class, LONG),
			Map.entry(BigInteger.class, BIG_INTEGER), Map.entry(Float.class, FLOAT), Map.entry(Double.class, DOUBLE),
			Map.entry(Number.class, ANY), Map.entry(Character.class, CHAR));

	private final long min;

	private final long max;

	NumberKind() {
		this(0, 0);
	}

	NumberKind(long min, long max) {
		this.min = min;
		this.max = max;
	}

	static @Nullable NumberKind of(Class<?> type) {
		return BY_TYPE.get(ClassUtils.resolvePrimitiveIfNecessary(type));
	}

	boolean isWhole() {
		return this == BIG_INTEGER || (this.max > 0 && this != BOOLEAN);
	}

	/** Returns whether the current token is one that Jackson is sure to read exactly. */
	boolean isPlain(JsonParser parser) {
		JsonToken token = parser.currentToken();
		if (token == JsonToken.VALUE_NUMBER_INT) {
			// Jackson checks these ranges itself
			return this == INT || this == LONG || this == SHORT || this == BIG_INTEGER || this == ANY;
		}
		if (token == JsonToken.VALUE_NUMBER_FLOAT && (this == DOUBLE || this == FLOAT)) {
			double value = (this == FLOAT) ? parser.getFloatValue() : parser.getDoubleValue();
			return value != 0 && Double.isFinite(value);
		}
		return token != JsonToken.VALUE_NUMBER_FLOAT && token != JsonToken.VALUE_STRING;
	}

	/**
	 * Refuses a number that would be changed. A fraction may be rounded to a
	 * {@code float} or a {@code double}, as nearly all must be.
	 */
	void check(BigDecimal number, JsonParser parser, ExactNumbers.Choices choices) {
		if (this == CHAR && !parser.hasToken(JsonToken.VALUE_STRING)) {
			throw new RefusedValueException(parser, "is a number, and must be a character");
		}
		if (isWhole() && !choices.truncates() && !Tokens.isWhole(number)) {
			throw new RefusedValueException(parser, "has a fraction, and must be a whole number");
		}
		if (this.max > 0 && (number.compareTo(BigDecimal.valueOf(this.min)) < 0
				|| number.compareTo(BigDecimal.valueOf(this.max)) > 0)) {
			throw new RefusedValueException(parser, "is out of range");
		}
		if (this == FLOAT || this == DOUBLE) {
			double value = (this == FLOAT) ? number.floatValue() : number.doubleValue();
			if (Double.isInfinite(value) || (value == 0 && number.signum() != 0)) {
				throw new RefusedValueException(parser, "is out of range");
			}
			if (number.scale() == 0 && !holds(value, number)) {
				throw new RefusedValueException(parser,
						"has more digits than a " + name().toLowerCase(Locale.ROOT) + " can hold");
			}
		}
	}

	/** Returns whether a floating-point value has all the digits of a number. */
	static boolean holds(double value, BigDecimal number) {
		if (!Double.isFinite(value)) {
			return false;
		}
		MathContext written = new MathContext(number.stripTrailingZeros().precision());
		return BigDecimal.valueOf(value).compareTo(number) == 0
				|| new BigDecimal(value).round(written).compareTo(number) == 0;
	}

}
