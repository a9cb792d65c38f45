package dev.sluice.embedded.internal.script;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.sluice.embedded.internal.data.Numbers;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.Varargs;

/** C's printf, which {@code string.format} promises and LuaJ implements only in part. */
final class Printf {

	private static final Pattern SPECIFIER = Pattern.compile("%([-+ #0]{0,5})(\\d{0,2})(?:\\.(\\d{0,2}))?(.?)");

	private Printf() {
	}

	/** A number as {@code tostring} gives it: {@code %.14g}. */
	static String number(double value) {
		if (value == Math.rint(value) && Math.abs(value) < 1e14) {
			return Long.toString((long) value);
		}
		return ((value < 0) ? "-" : "") + floating(Math.abs(value), 'g', 14);
	}

	static String format(Varargs arguments, LongConsumer allocation) {
		String format = Values.text(arguments.arg1());
		Matcher specifier = SPECIFIER.matcher(format);
		StringBuilder out = new StringBuilder();
		int argument = 1;
		int at = 0;
		while (specifier.find()) {
			String piece = specifier.group().equals("%%") ? "%" : convert(specifier, arguments, ++argument);
			allocation.accept(piece.length());
			out.append(format, at, specifier.start()).append(piece);
			at = specifier.end();
		}
		return out.append(format, at, format.length()).toString();
	}

	private static String convert(Matcher specifier, Varargs arguments, int index) {
		String flags = specifier.group(1);
		int width = Integer.parseInt("0" + specifier.group(2));
		int precision = (specifier.group(3) != null) ? Integer.parseInt("0" + specifier.group(3)) : -1;
		String conversion = specifier.group(4);
		if (conversion.isEmpty() || !"sqcdiuoxXeEfgG".contains(conversion)) {
			throw new LuaError("invalid option '%" + conversion + "' to 'format'");
		}
		if (conversion.equals("s") || conversion.equals("q")) {
			arguments.checkstring(index);
			String text = Values.text(arguments.arg(index));
			return conversion.equals("q") ? quote(text)
					: pad("", (precision >= 0 && precision < text.length()) ? text.substring(0, precision) : text,
							flags.replace("0", ""), width);
		}
		arguments.checknumber(index);
		double value = Values.toNumber(arguments.arg(index)).todouble();
		String positive = flags.contains("+") ? "+" : flags.contains(" ") ? " " : "";
		char kind = Character.toLowerCase(conversion.charAt(0));
		long whole = (long) value;
		String text = switch (kind) {
			case 'c' -> pad("", Character.toString((int) whole & 0xff), flags, width);
			case 'd', 'i' -> pad((whole < 0) ? "-" : positive, digits(Math.abs(whole), 10, precision), flags, width);
			case 'u' -> pad("", digits(whole, 10, precision), flags, width);
			case 'o' -> pad(flags.contains("#") ? "0" : "", digits(whole, 8, precision), flags, width);
			case 'x' -> pad(flags.contains("#") ? "0x" : "", digits(whole, 16, precision), flags, width);
			default -> pad((value < 0) ? "-" : positive,
					floating(Math.abs(value), kind, (precision >= 0) ? precision : 6), flags, width);
		};
		return Character.isUpperCase(conversion.charAt(0)) ? text.toUpperCase(Locale.ROOT) : text;
	}

	private static String digits(long unsigned, int radix, int minimum) {
		String digits = Long.toUnsignedString(unsigned, radix);
		return "0".repeat(Math.max(0, minimum - digits.length())) + digits;
	}

	private static String floating(double magnitude, char kind, int precision) {
		if (!Double.isFinite(magnitude)) {
			return Numbers.format(magnitude);
		}
		BigDecimal exact = new BigDecimal(magnitude);
		if (kind == 'f') {
			return exact.setScale(precision, RoundingMode.HALF_EVEN).toPlainString();
		}
		int significant = (kind == 'e') ? precision + 1 : Math.max(1, precision);
		BigDecimal rounded = exact.round(new MathContext(significant, RoundingMode.HALF_EVEN));
		int exponent = rounded.precision() - rounded.scale() - 1;
		if (kind == 'g' && exponent >= -4 && exponent < significant) {
			return rounded.stripTrailingZeros().toPlainString();
		}
		BigDecimal mantissa = rounded.movePointLeft(exponent);
		mantissa = (kind == 'g') ? mantissa.stripTrailingZeros() : mantissa.setScale(precision, RoundingMode.HALF_EVEN);
		return mantissa.toPlainString() + ((exponent < 0) ? "e-" : "e+") + digits(Math.abs(exponent), 10, 2);
	}

	private static String pad(String sign, String body, String flags, int width) {
		int missing = Math.max(0, width - sign.length() - body.length());
		if (flags.contains("-")) {
			return sign + body + " ".repeat(missing);
		}
		return flags.contains("0") ? sign + "0".repeat(missing) + body : " ".repeat(missing) + sign + body;
	}

	private static String quote(String text) {
		return '"' + text.replace("\\", "\\\\")
			.replace("\"", "\\\"")
			.replace("\n", "\\\n")
			.replace("\r", "\\r")
			.replace("\0", "\\000") + '"';
	}

}
