package dev.sluice.internal.codec.json;

import java.sql.Timestamp;

import com.fasterxml.jackson.annotation.JsonFormat;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.ser.std.DelegatingSerializer;
import tools.jackson.databind.util.StdDateFormat;

/** Writes the digits of a {@link Timestamp} that Jackson's format has no place for. */
final class ExactTimestamps extends DelegatingSerializer {

	ExactTimestamps(ValueSerializer<?> jacksons) {
		super(jacksons);
	}

	@Override
	protected ValueSerializer<Object> newDelegatingInstance(ValueSerializer<?> other) {
		return new ExactTimestamps(other);
	}

	@Override
	public ValueSerializer<?> createContextual(SerializationContext context, @Nullable BeanProperty property) {
		JsonFormat.Value format = findFormatOverrides(context, property, Timestamp.class);
		boolean chosen = (format != null && (format.hasPattern() || format.getShape().isNumeric()))
				|| context.isEnabled(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS)
				|| !(context.getConfig().getDateFormat() instanceof StdDateFormat);
		ValueSerializer<?> jacksons = context.handleSecondaryContextualization(this._delegatee, property);
		return chosen ? jacksons : new ExactTimestamps(jacksons);
	}

	@Override
	public void serialize(Object value, JsonGenerator generator, SerializationContext context) {
		if (value instanceof Timestamp time && time.getNanos() % 1_000_000 != 0) {
			generator.writeString(time.toInstant().toString());
		}
		else {
			super.serialize(value, generator, context);
		}
	}

}
