package dev.sluice.embedded.internal.data;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/** Numbers as Redis reads and writes them. */
public final class Numbers {

	private static final Pattern DECIMAL = Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d++)?+");

	private static final Pattern SIZE = Pattern.compile("(\\d{1,18})([kmg]?)(b?)", Pattern.CASE_INSENSITIVE);

	private Numbers() {
	}

	/** Reads an integer in its one canonical form: no plus, no space, no leading zero. */
	public static @Nullable Long parseLong(byte[] text) {
		if (text.length == 0 || text.length > 20) {
			return null;
		}
		boolean negative = text[0] == '-';
		int start = negative ? 1 : 0;
		if (start == text.length || (text[start] == '0' && text.length > 1)) {
			return null;
		}
		long negated = 0;
		for (int i = start; i < text.length; i++) {
			int digit = text[i] - '0';
			if (digit < 0 || digit > 9 || negated < (Long.MIN_VALUE + digit) / 10) {
				return null;
			}
			negated = negated * 10 - digit;
		}
		if (negative) {
			return negated;
		}
		return (negated != Long.MIN_VALUE) ? -negated : null;
	}

	/** Reads a decimal or an infinity, and returns NaN for anything else. */
	public static double parseDouble(String text) {
		if (DECIMAL.matcher(text).matches()) {
			double value = Double.parseDouble(text);
			return Double.isInfinite(value) ? Double.NaN : value;
		}
		return switch (text.toLowerCase(Locale.ROOT)) {
			case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
			case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
			default -> Double.NaN;
		};
	}

	/** Reads a size as redis.conf has them: 1k is 1000 bytes and 1kb is 1024. */
	public static @Nullable Long parseSize(String text) {
		Matcher size = SIZE.matcher(text);
		if (!size.matches()) {
			return null;
		}
		int power = size.group(2).isEmpty() ? 0 : "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
		BigInteger unit = BigInteger.valueOf(size.group(3).isEmpty() ? 1000 : 1024).pow(power);
		return unit.multiply(new BigInteger(size.group(1))).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
	}

	/** Writes the shortest text that reads back as the same number. */
	public static String format(double value) {
		if (!Double.isFinite(value)) {
			return Double.isNaN(value) ? "nan" : (value > 0) ? "inf" : "-inf";
		}
		if (value == Math.rint(value) && Math.abs(value) <= 0x1p62) {
			return (Double.compare(value, -0.0) == 0) ? "-0" : Long.toString((long) value);
		}
		BigDecimal decimal = shortest(value);
		int exponent = decimal.precision() - decimal.scale() - 1;
		boolean plain = (decimal.scale() <= 0) ? -decimal.scale() < 8 : decimal.scale() < 7 || Math.abs(exponent) < 4;
		if (plain) {
			return decimal.toPlainString();
		}
		return decimal.movePointLeft(exponent).stripTrailingZeros().toPlainString() + ((exponent < 0) ? "e" : "e+")
				+ exponent;
	}

	// Double.toString gives a digit too many for some values before Java 19
	private static BigDecimal shortest(double value) {
		BigDecimal exact = new BigDecimal(value);
		for (int digits = 15;; digits++) {
			BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
			if (digits == 17 || rounded.doubleValue() == value) {
				return rounded.stripTrailingZeros();
			}
		}
	}

}
