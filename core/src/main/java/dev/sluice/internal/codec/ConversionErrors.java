package dev.sluice.internal.codec;

import java.util.Collection;
import java.util.stream.Collectors;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.sluice.internal.codec.json.RefusedValueException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.exc.ValueInstantiationException;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.StringUtils;

/**
 * Words why an entry does not bind. Jackson's own messages quote the payload, and these
 * end in logs, so they give names and places only.
 */
public final class ConversionErrors {

	private static final int MAX_NAME_LENGTH = 120;

	private static final int MAX_NAMES = 12;

	private ConversionErrors() {
	}

	/** Quotes a name that a producer chose: on one line, and cut to a length. */
	public static String quote(String name) {
		return "'" + StringUtils.truncate(name, MAX_NAME_LENGTH).replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?") + "'";
	}

	static String quote(Collection<String> names) {
		return names.stream()
			.limit(MAX_NAMES)
			.map(ConversionErrors::quote)
			.collect(Collectors.joining(", ", "[", (names.size() > MAX_NAMES) ? ", ...]" : "]"));
	}

	public static String describe(JacksonException ex) {
		String path = ex.getPath()
			.stream()
			.map((step) -> (step.getPropertyName() != null) ? "." + step.getPropertyName()
					: "[" + step.getIndex() + "]")
			.collect(Collectors.joining())
			.replaceFirst("^\\.", "");
		return (path.isEmpty() ? "it " : quote(path) + " ") + fault(ex);
	}

	private static String fault(JacksonException ex) {
		if (ex instanceof RefusedValueException) {
			return ex.getOriginalMessage();
		}
		if (ex instanceof InputCoercionException) {
			return "is out of range";
		}
		if (ex instanceof StreamReadException) {
			TokenStreamLocation at = ex.getLocation();
			return "is not valid JSON in UTF-8"
					+ ((at != null) ? " (line " + at.getLineNr() + ", column " + at.getColumnNr() + ")" : "");
		}
		if (ex instanceof StreamConstraintsException || ex instanceof InvalidDefinitionException) {
			// These speak of limits and classes, but for a value that no constructor
			// takes
			return "cannot be read: " + ex.getOriginalMessage().replaceFirst("(?s) value \\(.*", " value");
		}
		if (ex instanceof UnrecognizedPropertyException) {
			return "is not a known property";
		}
		if (ex instanceof InvalidTypeIdException unknown) {
			JsonTypeInfo info = (unknown.getBaseType() != null)
					? AnnotationUtils.findAnnotation(unknown.getBaseType().getRawClass(), JsonTypeInfo.class) : null;
			return "has no type id that @JsonTypeInfo knows"
					+ ((info != null && !info.property().isEmpty()) ? " in " + quote(info.property()) : "");
		}
		if (ex instanceof MismatchedInputException mismatch) {
			Class<?> type = mismatch.getTargetType();
			return "is missing or not a valid " + ((type != null) ? type.getSimpleName() : "value");
		}
		String thrown = NestedExceptionUtils.getMostSpecificCause(ex).getClass().getName();
		return ((ex instanceof ValueInstantiationException) ? "was refused by its constructor with a "
				: "was refused with a ") + thrown;
	}

}
