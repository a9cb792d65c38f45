package dev.sluice.internal.codec.json;

import java.math.BigDecimal;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/**
 * Checks each element of an array of primitives, which Jackson reads without asking the
 * element's deserializer.
 */
final class ExactArrays extends DelegatingDeserializer {

	private final NumberKind kind;

	private final ExactNumbers.Choices choices;

	ExactArrays(ValueDeserializer<?> jacksons, NumberKind kind, ExactNumbers.Choices choices) {
		super(jacksons);
		this.kind = kind;
		this.choices = choices;
	}

	@Override
	protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> other) {
		return new ExactArrays(other, this.kind, this.choices);
	}

	@Override
	public Object deserialize(JsonParser parser, DeserializationContext context) {
		return this._delegatee.deserialize(new JsonParserDelegate(parser) {

			@Override
			public @Nullable JsonToken nextToken() {
				JsonToken token = super.nextToken();
				check(parser);
				return token;
			}

		}, context);
	}

	private void check(JsonParser parser) {
		BigDecimal number = this.kind.isPlain(parser) ? null : Tokens.number(parser);
		if (number != null) {
			this.kind.check(number, parser, this.choices);
		}
	}

}
