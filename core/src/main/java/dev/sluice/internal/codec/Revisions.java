package dev.sluice.internal.codec;

import java.nio.charset.StandardCharsets;

import dev.sluice.Revision;
import dev.sluice.internal.spi.Entry;
import dev.sluice.internal.spi.Fields;
import tools.jackson.databind.JsonNode;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.util.Assert;

/**
 * The revisions of event classes, and of the entries that the event store has written.
 */
public final class Revisions {

	private static final byte[] EVENT_TIME = Fields.EVENT_TIME.getBytes(StandardCharsets.UTF_8);

	private static final ClassValue<Integer> DECLARED = new ClassValue<>() {
		@Override
		protected Integer computeValue(Class<?> type) {
			Revision declared = AnnotatedElementUtils.getMergedAnnotation(type, Revision.class);
			int revision = (declared != null) ? declared.value() : 1;
			Assert.isTrue(revision >= 1, () -> "The @Revision of " + type.getName() + " must be 1 or more");
			return revision;
		}
	};

	private Revisions() {
	}

	public static int of(Class<?> type) {
		return DECLARED.get(type);
	}

	public static int of(Entry event) {
		String stored = event.text(Fields.EVENT_REVISION);
		try {
			return (stored != null) ? Integer.parseInt(stored) : 1;
		}
		catch (NumberFormatException ex) {
			throw new MessageConversionException("The field '" + Fields.EVENT_REVISION + "' is not a number");
		}
	}

	/** Returns whether the event store wrote an entry, to an aggregate or to a feed. */
	public static boolean isEvent(Entry entry) {
		return entry.indexOf(EVENT_TIME) >= 0;
	}

	/** Returns whether a class holds JSON of any shape. */
	public static boolean takesAny(Class<?> type) {
		return type.isArray() || type.getName().startsWith("java.") || JsonNode.class.isAssignableFrom(type);
	}

	/** Refuses to take an event for a class that expects another shape. */
	static void check(Entry event, Class<?> type) {
		int stored = of(event);
		if (stored != of(type) && !takesAny(type)) {
			throw new MessageConversionException("The event has revision " + stored + ", and " + type.getName()
					+ " has revision " + of(type) + ". " + ((stored < of(type))
							? "Declare an Upcaster from revision " + stored : "A newer application has written it"));
		}
	}

}
