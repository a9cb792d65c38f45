package dev.sluice.listener.internal.call;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

import dev.sluice.internal.codec.ConversionErrors;
import dev.sluice.listener.internal.definition.ListenerMethod;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.context.MessageSourceResolvable;
import org.springframework.validation.ObjectError;
import org.springframework.validation.method.MethodValidationException;
import org.springframework.validation.method.ParameterValidationResult;

/**
 * Words the violations of Jakarta Validation, without any value of the payload. Used only
 * where that API is on the class path.
 */
final class Violations {

	/** An expression, or a text from the application's bundle, may quote the value. */
	private static final Pattern MAY_QUOTE = Pattern
		.compile("validatedValue|\\{(?!jakarta\\.validation\\.|org\\.hibernate\\.validator\\.)[^}]*[._-]");

	private Violations() {
	}

	/**
	 * Returns the faults that method validation found in the arguments of this very
	 * method. There are none if the failure is about its result, or about something that
	 * it called.
	 */
	static List<String> ofArguments(Throwable failure, ListenerMethod method) {
		List<String> faults = new ArrayList<>();
		if (failure instanceof ConstraintViolationException thrown) {
			Set<ConstraintViolation<?>> violations = Objects.requireNonNullElse(thrown.getConstraintViolations(),
					Set.of());
			violations.stream()
				.filter((violation) -> isOfArgument(violation, method))
				.forEach((violation) -> faults.add(describe(violation)));
		}
		else if (failure instanceof MethodValidationException adapted && !adapted.isForReturnValue()
				&& method.targetClass().isInstance(adapted.getTarget())
				&& AopUtils.getMostSpecificMethod(adapted.getMethod(), method.targetClass()).equals(method.method())) {
			for (ParameterValidationResult result : adapted.getParameterValidationResults()) {
				for (MessageSourceResolvable error : result.getResolvableErrors()) {
					faults.add(describe(result.unwrap(error, ConstraintViolation.class)));
				}
			}
			if (!adapted.getCrossParameterValidationResults().isEmpty()) {
				faults.add("the arguments do not go together");
			}
		}
		return faults;
	}

	/**
	 * Returns the fault of an error that came from a constraint, or else {@code null}.
	 */
	static @Nullable String describe(ObjectError error) {
		return error.contains(ConstraintViolation.class) ? describe(error.unwrap(ConstraintViolation.class)) : null;
	}

	private static boolean isOfArgument(ConstraintViolation<?> violation, ListenerMethod method) {
		Iterator<Path.Node> path = violation.getPropertyPath().iterator();
		Path.Node first = path.hasNext() ? path.next() : null;
		return first != null && first.getKind() == ElementKind.METHOD && violation.getExecutableParameters() != null
				&& method.targetClass().isInstance(violation.getRootBean())
				&& method.method().getName().equals(first.getName())
				&& accept(first.as(Path.MethodNode.class).getParameterTypes(), method.method().getParameterTypes());
	}

	/** The method of a generic interface has wider parameters than its implementation. */
	private static boolean accept(List<Class<?>> validated, Class<?>[] declared) {
		boolean accept = validated.size() == declared.length;
		for (int i = 0; accept && i < declared.length; i++) {
			accept = validated.get(i).isAssignableFrom(declared[i]);
		}
		return accept;
	}

	private static String describe(ConstraintViolation<?> violation) {
		String template = violation.getMessageTemplate();
		// A validator that writes its own message may have put the value in it
		boolean safe = template.equals(violation.getConstraintDescriptor().getMessageTemplate())
				&& !MAY_QUOTE.matcher(template).find();
		String field = field(violation.getPropertyPath());
		return (field.isEmpty() ? "it " : ConversionErrors.quote(field) + " ") + (safe ? violation.getMessage()
				: "breaks @" + violation.getConstraintDescriptor().getAnnotation().annotationType().getSimpleName());
	}

	/** Leaves out the keys of maps, which are the producer's data. */
	private static String field(Path path) {
		StringBuilder field = new StringBuilder();
		for (Path.Node node : path) {
			if (node.isInIterable()) {
				field.append('[').append(Objects.toString(node.getIndex(), "")).append(']');
			}
			if (node.getKind() == ElementKind.PARAMETER || node.getKind() == ElementKind.PROPERTY) {
				field.append(field.isEmpty() ? "" : ".").append(node.getName());
			}
		}
		return field.toString();
	}

}
