package dev.sluice.internal.codec.json;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Timestamp;
import java.text.ParseException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Calendar;
import java.util.Date;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import com.fasterxml.jackson.annotation.JsonFormat;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.util.StdDateFormat;

/**
 * Refuses a time whose unit would be guessed, or of which a part would be dropped. A
 * number is read where its count of digits leaves one unit that gives a likely time.
 */
final class ExactTimes extends DelegatingDeserializer {

	private static final Set<Class<?>> OWN_RULES = Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class,
			LocalDate.class, LocalDateTime.class, LocalTime.class, Duration.class);

	private static final Pattern MIDNIGHT = Pattern.compile("[^T]*T00:00[0:.]*Z?");

	private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

	private static final Pattern DATE_AND_TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+");

	private static final Pattern FRACTION = Pattern.compile("\\.\\d{4,9}");

	private static final String NO_UNIT = "is a number whose unit is ambiguous. Send it as ISO 8601 text, or ";

	private final Class<?> type;

	private final JsonFormat.Value format;

	ExactTimes(ValueDeserializer<?> jacksons, Class<?> type, JsonFormat.Value format) {
		super(jacksons);
		this.type = type;
		this.format = format;
	}

	static boolean guards(Class<?> type) {
		return OWN_RULES.contains(type) || Date.class.isAssignableFrom(type) || Calendar.class.isAssignableFrom(type);
	}

	@Override
	protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> other) {
		return new ExactTimes(other, this.type, this.format);
	}

	@Override
	public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
		return new ExactTimes(
				context.handleSecondaryContextualization(this._delegatee, property, context.constructType(this.type)),
				this.type, Objects.requireNonNullElse(findFormatOverrides(context, property, this.type),
						JsonFormat.Value.empty()));
	}

	@Override
	public Object deserialize(JsonParser parser, DeserializationContext context) {
		boolean text = parser.hasToken(JsonToken.VALUE_STRING);
		if (text && hasPattern(context)) {
			return fromPattern(parser, context);
		}
		BigDecimal number = Tokens.number(parser);
		if (number != null && this.type != LocalDateTime.class && this.type != LocalTime.class) {
			if (Tokens.digits(number) > 19 || number.scale() > 30) {
				throw new RefusedValueException(parser, "is out of range");
			}
			return fromNumber(number, parser, context);
		}
		if (text && !this.format.isLenient()) {
			checkText(parser.getString().strip(), parser, context);
		}
		Object value = this._delegatee.deserialize(parser, context);
		if (text && value instanceof java.sql.Date day && !hasZone(context)
				&& DAY.matcher(parser.getString().strip()).matches()) {
			// Jackson's midnight is that of UTC, and this type shows the host's day
			day.setTime(java.sql.Date.valueOf(parser.getString().strip()).getTime());
		}
		if (text && value instanceof Timestamp time) {
			// Jackson reads three digits of the fraction
			Matcher fraction = FRACTION.matcher(parser.getString());
			if (fraction.find()) {
				time.setNanos(new BigDecimal(fraction.group()).movePointRight(9).intValue());
			}
		}
		return value;
	}

	private Object fromPattern(JsonParser parser, DeserializationContext context) {
		String text = parser.getString().strip();
		Object value = this._delegatee.deserialize(parser, context);
		if (value != null && !text.isEmpty() && !this.format.isLenient()) {
			if (isLegacy()) {
				TimePatterns.checkLegacy(text, this.format, parser, context);
			}
			else {
				TimePatterns.check(text, this.type, this.format, parser, context);
			}
		}
		return value;
	}

	/** A duration's pattern is no pattern for text, but the unit of a number. */
	private boolean hasPattern(DeserializationContext context) {
		return (this.format.hasPattern() && this.type != Duration.class)
				|| (isLegacy() && !(context.getConfig().getDateFormat() instanceof StdDateFormat));
	}

	private boolean isLegacy() {
		return !OWN_RULES.contains(this.type);
	}

	private Object fromNumber(BigDecimal number, JsonParser parser, DeserializationContext context) {
		if (this.type == LocalDate.class) {
			return day(number, parser, context);
		}
		BigDecimal value;
		if (this.type == Duration.class) {
			value = duration(number, parser, context);
		}
		else {
			value = isLegacy() ? millis(number, parser, context) : moment(number, parser, context);
		}
		// Jackson reads a decimal as seconds, and an integer in the configured unit
		JsonNodeFactory nodes = context.getNodeFactory();
		return Tokens.read((value.scale() > 0) ? nodes.numberNode(value) : nodes.numberNode(value.toBigInteger()),
				this._delegatee, context);
	}

	private BigDecimal moment(BigDecimal number, JsonParser parser, DeserializationContext context) {
		boolean ownDecimal = !Tokens.isInteger(parser) && Tokens.digits(number) <= 12 && writesNumbers(context);
		// Jackson would take a decimal for seconds, though milliseconds are chosen
		boolean decimalMillis = number.scale() > 0 && Boolean.FALSE.equals(inSeconds(context))
				&& Tokens.digits(number) > 12;
		if (ownDecimal || (hasUnit(context) && !decimalMillis) || number.signum() == 0) {
			return number;
		}
		int places = switch ((int) Tokens.digits(number)) {
			case 9, 10 -> 0;
			case 13 -> 3;
			case 16 -> 6;
			case 19 -> 9;
			default -> throw new RefusedValueException(parser, NO_UNIT
					+ "set Jackson's READ_DATE_TIMESTAMPS_AS_NANOSECONDS: on for seconds, off for milliseconds");
		};
		return number.movePointLeft(places).setScale(9, RoundingMode.HALF_EVEN);
	}

	private BigDecimal millis(BigDecimal number, JsonParser parser, DeserializationContext context) {
		long digits = Tokens.digits(number);
		boolean likely = number.signum() == 0 || (digits >= 11 && digits <= 13);
		if (!Tokens.isWhole(number)
				|| !(likely || writesNumbers(context) || Boolean.FALSE.equals(inSeconds(context)))) {
			throw new RefusedValueException(parser,
					NO_UNIT + "say with @JsonFormat(shape = NUMBER) that it is whole milliseconds");
		}
		return number.setScale(0, RoundingMode.UNNECESSARY);
	}

	private BigDecimal duration(BigDecimal number, JsonParser parser, DeserializationContext context) {
		if (this.format.hasPattern()) {
			// Jackson would ignore the pattern, and take any decimal for seconds
			if (!Tokens.isWhole(number)) {
				throw new RefusedValueException(parser, "has a fraction, and must be a whole number");
			}
			return number.setScale(0, RoundingMode.UNNECESSARY);
		}
		if (number.scale() <= 0 && number.signum() != 0 && !hasUnit(context)) {
			throw new RefusedValueException(parser,
					NO_UNIT + "name the unit, as in @JsonFormat(pattern = \"SECONDS\")");
		}
		return number;
	}

	private Object day(BigDecimal number, JsonParser parser, DeserializationContext context) {
		if (this.format.getShape() == JsonFormat.Shape.NUMBER_INT && Tokens.isWhole(number)) {
			return Tokens.read(context.getNodeFactory().numberNode(number.toBigInteger()), this._delegatee, context);
		}
		if (parser.hasToken(JsonToken.VALUE_STRING)) {
			try {
				// A module may have given Jackson's deserializer a pattern of digits
				return this._delegatee.deserialize(parser, context);
			}
			catch (MismatchedInputException ex) {
				return basicDate(parser);
			}
		}
		return this.format.hasPattern()
				? Tokens.read(context.getNodeFactory().stringNode(parser.getString()), this._delegatee, context)
				: basicDate(parser);
	}

	private static LocalDate basicDate(JsonParser parser) {
		try {
			return LocalDate.parse(parser.getString().strip(), DateTimeFormatter.BASIC_ISO_DATE);
		}
		catch (DateTimeException ex) {
			throw new RefusedValueException(parser,
					NO_UNIT + "say with @JsonFormat(shape = NUMBER_INT) that it is days since 1970");
		}
	}

	private void checkText(String text, JsonParser parser, DeserializationContext context) {
		boolean both = text.length() > 10 && text.charAt(10) == 'T';
		if (this.type == LocalDate.class && both && !MIDNIGHT.matcher(text).matches()) {
			throw new RefusedValueException(parser, "has a time of day, which a LocalDate would drop");
		}
		if (this.type == LocalTime.class && both) {
			throw new RefusedValueException(parser, "has a date, which a LocalTime would drop");
		}
		if (this.type == LocalDateTime.class && both && text.endsWith("Z")) {
			throw new RefusedValueException(parser, "is in UTC, which a LocalDateTime would drop. Take an Instant");
		}
		if (isLegacy() && !hasZone(context) && DATE_AND_TIME.matcher(text).matches()) {
			throw new RefusedValueException(parser, "has no offset. Add one, or give the mapper a time zone");
		}
		if (isLegacy() && text.length() >= 10 && text.charAt(4) == '-') {
			try {
				new StdDateFormat().withLenient(false).parse(text);
			}
			catch (ParseException | IllegalArgumentException ex) {
				// Jackson would carry the 30th of February into March
				throw new RefusedValueException(parser, "is not a valid " + this.type.getSimpleName());
			}
		}
	}

	private boolean hasZone(DeserializationContext context) {
		return this.format.hasTimeZone() || context.getConfig().hasExplicitTimeZone();
	}

	private boolean hasUnit(DeserializationContext context) {
		return inSeconds(context) != null;
	}

	/** Returns the unit that the application has chosen, if it has. */
	private @Nullable Boolean inSeconds(DeserializationContext context) {
		Boolean own = this.format.getFeature(JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS);
		return (own != null) ? own
				: context.getDatatypeFeatures().getExplicitState(DateTimeFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS);
	}

	private boolean writesNumbers(DeserializationContext context) {
		return this.format.getShape().isNumeric() || context.isEnabled(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS);
	}

}
