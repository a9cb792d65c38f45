package dev.sluice.eventstore.internal;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import dev.sluice.SluiceConfigurationException;
import dev.sluice.eventstore.Upcaster;
import dev.sluice.internal.codec.ConversionErrors;
import dev.sluice.internal.codec.Revisions;
import dev.sluice.internal.spi.Entry;
import dev.sluice.internal.spi.Fields;
import dev.sluice.internal.spi.StreamSettings;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.messaging.converter.MessageConversionException;

/** Carries stored JSON through all the steps that apply to it. Thread-safe. */
public final class Upcasters {

	private static final String BODY = StreamSettings.Format.DEFAULT.bodyField();

	private static final String TYPE = StreamSettings.Format.DEFAULT.typeField();

	private static final TypeReference<Map<String, @Nullable Object>> OBJECT = new TypeReference<>() {
	};

	private final Map<Shape, Upcaster> steps = new HashMap<>();

	private final JsonMapper mapper;

	public Upcasters(List<Upcaster> upcasters, JsonMapper mapper) {
		this.mapper = mapper;
		for (Upcaster upcaster : upcasters) {
			if (this.steps.put(new Shape(upcaster.type(), upcaster.revision()), upcaster) != null) {
				throw new SluiceConfigurationException("Two Upcaster beans start from revision " + upcaster.revision()
						+ " of '" + upcaster.type() + "'.", "Keep one.");
			}
		}
	}

	boolean isEmpty() {
		return this.steps.isEmpty();
	}

	/** Returns an event in its latest revision, which may be the same instance. */
	Entry upcast(Entry event) {
		if (isEmpty() || !Revisions.isEvent(event)) {
			return event;
		}
		Shape stored = new Shape(Objects.toString(event.text(TYPE), ""), Revisions.of(event));
		if (!this.steps.containsKey(stored)) {
			return event;
		}
		Json latest = upcast(new Json(stored, Objects.toString(event.text(BODY), "")));
		Map<String, String> changed = Map.of(BODY, latest.text(), TYPE, latest.shape().type(), Fields.EVENT_REVISION,
				Integer.toString(latest.shape().revision()));
		List<byte[]> fields = new ArrayList<>();
		changed.forEach((name, value) -> {
			fields.add(name.getBytes(StandardCharsets.UTF_8));
			fields.add(value.getBytes(StandardCharsets.UTF_8));
		});
		for (int i = 0; i < event.fieldCount(); i++) {
			if (!changed.containsKey(new String(event.name(i), StandardCharsets.UTF_8))) {
				fields.add(event.name(i));
				fields.add(event.value(i));
			}
		}
		return new Entry(event.id(), fields.toArray(byte[][]::new));
	}

	Json upcast(Json stored) {
		Shape shape = stored.shape();
		Upcaster step = this.steps.get(shape);
		if (step == null) {
			return stored;
		}
		try {
			Map<String, @Nullable Object> json = this.mapper.readerFor(OBJECT)
				.with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
				.readValue(stored.text());
			// Each step raises the revision, so they cannot go round in a circle
			for (; step != null; step = this.steps.get(shape)) {
				step.apply(json);
				shape = new Shape(step.nextType(), shape.revision() + 1);
			}
			return new Json(shape, this.mapper.writeValueAsString(json));
		}
		catch (JacksonException ex) {
			throw new MessageConversionException("Cannot upcast " + shape + ": " + ConversionErrors.describe(ex));
		}
		catch (RuntimeException ex) {
			throw new MessageConversionException("The upcaster from " + shape + " failed: " + ex, ex);
		}
	}

	/** A type at a revision. */
	record Shape(String type, int revision) {

		@Override
		public String toString() {
			return "revision " + this.revision + " of " + ConversionErrors.quote(this.type);
		}

	}

	record Json(Shape shape, String text) {
	}

}
