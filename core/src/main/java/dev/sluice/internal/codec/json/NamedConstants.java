package dev.sluice.internal.codec.json;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.introspect.AnnotatedMember;

import org.springframework.util.ReflectionUtils;

/**
 * Refuses a number that Jackson would take for the position of an enum's constant, which
 * the producer may count from 1, or in another order.
 */
final class NamedConstants extends DelegatingDeserializer {

	/** The member with {@code @JsonValue}, if the enum has one. */
	private final @Nullable AnnotatedMember code;

	NamedConstants(ValueDeserializer<?> jacksons, @Nullable AnnotatedMember code) {
		super(jacksons);
		this.code = code;
		if (code != null) {
			code.fixAccess(true);
		}
	}

	@Override
	protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> other) {
		return new NamedConstants(other, this.code);
	}

	@Override
	public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
		JsonFormat.Value format = findFormatOverrides(context, property, handledType());
		// For an enum, Jackson writes the shape ARRAY as a number too
		boolean numbered = format != null
				&& (format.getShape().isNumeric() || format.getShape() == JsonFormat.Shape.ARRAY);
		return numbered ? this._delegatee.createContextual(context, property)
				: super.createContextual(context, property);
	}

	@Override
	@SuppressWarnings("EnumOrdinal")
	public Object deserialize(JsonParser parser, DeserializationContext context) {
		Object value = this._delegatee.deserialize(parser, context);
		if (value instanceof Enum<?> constant && parser.currentToken().isScalarValue()) {
			String text = parser.getString().strip();
			if (!text.isEmpty() && Character.isDigit(text.charAt(0)) && text.equals(String.valueOf(constant.ordinal()))
					&& !isNamed(constant, text)) {
				throw new RefusedValueException(parser, "is a number, and must be the name of a constant. "
						+ "If it is the constant's position, say so with @JsonFormat(shape = NUMBER)");
			}
		}
		return value;
	}

	private boolean isNamed(Enum<?> constant, String text) {
		if (this.code != null && text.equals(String.valueOf(this.code.getValue(constant)))) {
			return true;
		}
		Field field = Objects.requireNonNull(ReflectionUtils.findField(constant.getDeclaringClass(), constant.name()));
		JsonProperty name = field.getAnnotation(JsonProperty.class);
		JsonAlias aliases = field.getAnnotation(JsonAlias.class);
		return text.equals(constant.toString()) || (name != null && name.value().equals(text))
				|| (aliases != null && List.of(aliases.value()).contains(text));
	}

}
