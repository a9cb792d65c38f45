package dev.sluice.internal.codec.json;

import java.math.BigDecimal;

import tools.jackson.core.JsonParser;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/** Gives a JSON tree a decimal node wherever a {@code double} would lose digits. */
final class ExactTrees extends DelegatingDeserializer {

	ExactTrees(ValueDeserializer<?> jacksons) {
		super(jacksons);
	}

	@Override
	protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> other) {
		return new ExactTrees(other);
	}

	@Override
	public Object deserialize(JsonParser parser, DeserializationContext context) {
		return this._delegatee.deserialize(new JsonParserDelegate(parser) {

			@Override
			public NumberTypeFP getNumberTypeFP() {
				BigDecimal number = Tokens.number(parser);
				return (number == null || NumberKind.holds(number.doubleValue(), number)) ? super.getNumberTypeFP()
						: NumberTypeFP.BIG_DECIMAL;
			}

		}, context);
	}

}
