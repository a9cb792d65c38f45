package dev.sluice.internal.codec.json;

import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.TimeZone;
import java.util.regex.Pattern;

import com.fasterxml.jackson.annotation.JsonFormat;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;

/**
 * Refuses a time that the application's pattern has read only by bending it: the 30th of
 * February becomes another day, and what follows the pattern is dropped.
 */
final class TimePatterns {

	private static final int DAYS_IN_EVERY_MONTH = 28;

	/** Spares most texts a second reading. */
	private static final Pattern LATE_DAY = Pattern.compile("29|3[01]");

	private TimePatterns() {
	}

	/** Checks a text that has been read as a {@code Date} or one of its kind. */
	static void checkLegacy(String text, JsonFormat.Value format, JsonParser parser, DeserializationContext context) {
		SimpleDateFormat strict;
		if (format.hasPattern()) {
			strict = new SimpleDateFormat(format.getPattern(), locale(format, context));
		}
		else if (context.getConfig().getDateFormat() instanceof SimpleDateFormat mappers) {
			strict = (SimpleDateFormat) mappers.clone();
		}
		else {
			return;
		}
		strict.setLenient(false);
		// Which has no hour that is left out in spring
		strict.setTimeZone(TimeZone.getTimeZone(ZoneOffset.UTC));
		ParsePosition end = new ParsePosition(0);
		if (strict.parse(text, end) == null) {
			// Many a pattern has hh for HH, and has read 13:00 rightly all the same
			strict.applyPattern(strict.toPattern().replace("hh", "HH"));
			if (strict.parse(text, end) == null) {
				throw new RefusedValueException(parser, "is not a valid Date in its pattern");
			}
		}
		if (end.getIndex() < text.length()) {
			throw new RefusedValueException(parser, "has more than its pattern reads");
		}
	}

	/** Checks a text that has been read as a type of {@code java.time}. */
	static void check(String text, Class<?> type, JsonFormat.Value format, JsonParser parser,
			DeserializationContext context) {
		if (!LATE_DAY.matcher(text).find()) {
			return;
		}
		DateTimeFormatter pattern = DateTimeFormatter.ofPattern(format.getPattern(), locale(format, context));
		TemporalAccessor written = pattern.parseUnresolved(text, new ParsePosition(0));
		int day = (written != null) ? day(written) : 0;
		if (day > DAYS_IN_EVERY_MONTH) {
			int read = day(pattern.parse(text));
			if (read >= DAYS_IN_EVERY_MONTH && read < day) {
				throw new RefusedValueException(parser, "is not a valid " + type.getSimpleName());
			}
		}
	}

	private static int day(TemporalAccessor time) {
		return time.isSupported(ChronoField.DAY_OF_MONTH) ? (int) time.getLong(ChronoField.DAY_OF_MONTH) : 0;
	}

	private static Locale locale(JsonFormat.Value format, DeserializationContext context) {
		return format.hasLocale() ? format.getLocale() : context.getLocale();
	}

}
