package dev.sluice.internal.codec.json;

import java.math.BigDecimal;
import java.math.BigInteger;

import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.jsontype.TypeDeserializer;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.type.LogicalType;

/**
 * Refuses a number that its type cannot hold, reads {@code 2.0} as 2 from text as from a
 * number, and gives a primitive that is absent its default.
 */
final class ExactNumbers extends DelegatingDeserializer {

	private final Class<?> type;

	private final NumberKind kind;

	private final Choices choices;

	ExactNumbers(ValueDeserializer<?> jacksons, Class<?> type, NumberKind kind, Choices choices) {
		super(jacksons);
		this.type = type;
		this.kind = kind;
		this.choices = choices;
	}

	@Override
	protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> other) {
		// Another class reads digits in the radix that @JsonFormat names
		return (other.getClass() == this._delegatee.getClass())
				? new ExactNumbers(other, this.type, this.kind, this.choices) : other;
	}

	@Override
	public Object getAbsentValue(DeserializationContext context) {
		return (this.type.isPrimitive() && !this.choices.requiresPrimitives()) ? getEmptyValue(context)
				: super.getAbsentValue(context);
	}

	@Override
	public Object deserialize(JsonParser parser, DeserializationContext context) {
		BigDecimal number = this.kind.isPlain(parser) ? null : Tokens.number(parser);
		if (number == null) {
			return this._delegatee.deserialize(parser, context);
		}
		this.kind.check(number, parser, this.choices);
		if (this.kind == NumberKind.ANY && !Tokens.isInteger(parser)
				&& !NumberKind.holds(number.doubleValue(), number)) {
			return number;
		}
		if (this.kind.isWhole() && !Tokens.isInteger(parser) && context.findCoercionAction(LogicalType.Integer,
				this.type, CoercionInputShape.Float) == CoercionAction.TryConvert) {
			// Jackson would go through a double, which holds fewer digits than a long
			parser.streamReadConstraints().validateBigIntegerScale(number.scale());
			JsonNodeFactory nodes = context.getNodeFactory();
			BigInteger whole = number.toBigInteger();
			return Tokens.read(parser.hasToken(JsonToken.VALUE_STRING) ? nodes.stringNode(whole.toString())
					: nodes.numberNode(whole), this._delegatee, context);
		}
		return this._delegatee.deserialize(parser, context);
	}

	@Override
	public Object deserializeWithType(JsonParser parser, DeserializationContext context, TypeDeserializer types) {
		BigDecimal number = this.kind.isPlain(parser) ? null : Tokens.number(parser);
		if (number != null) {
			this.kind.check(number, parser, this.choices);
		}
		return super.deserializeWithType(parser, context, types);
	}

	/**
	 * What the application has asked for by name.
	 *
	 * @param truncates whether a fraction is cut off
	 * @param requiresPrimitives whether a primitive must be present
	 */
	record Choices(boolean truncates, boolean requiresPrimitives) {
	}

}
