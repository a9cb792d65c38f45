package dev.sluice.internal.codec.json;

import tools.jackson.core.JsonParser;
import tools.jackson.databind.exc.MismatchedInputException;

/** Refuses a value with words that quote none of it, and so may be logged. */
public final class RefusedValueException extends MismatchedInputException {

	/**
	 * Creates a refusal.
	 * @param fault ends a sentence that starts with the field's name
	 */
	public RefusedValueException(JsonParser parser, String fault) {
		super(parser, fault);
	}

}
