package dev.sluice.eventstore.internal;

import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

import dev.sluice.SluiceConfigurationException;
import dev.sluice.eventstore.RecordedEvent;
import dev.sluice.eventstore.internal.History.StoredEvent;
import dev.sluice.internal.codec.ConversionErrors;
import dev.sluice.internal.codec.EntryFormat;
import dev.sluice.internal.codec.IncomingHeaders;
import dev.sluice.internal.codec.PayloadReader;
import dev.sluice.internal.codec.Revisions;
import dev.sluice.internal.codec.TypeNames;
import dev.sluice.internal.spi.Entry;
import dev.sluice.internal.spi.Fields;
import dev.sluice.internal.spi.StreamSettings;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.converter.MessageConverter;

/**
 * Reads events as one declared type. A stored name only chooses among that type's own
 * classes. Unlike a listener it skips nothing, which would give a wrong state.
 * Thread-safe.
 */
final class EventReader<E> {

	private static final StreamSettings.Format NAMES = StreamSettings.Format.DEFAULT;

	private static final EntryFormat FORMAT = new EntryFormat(NAMES);

	private final Class<E> type;

	private final Upcasters upcasters;

	private final Map<String, PayloadReader> byName = new HashMap<>();

	/** For a type that does not say which events it stands for. */
	private final @Nullable PayloadReader any;

	EventReader(Class<E> type, Upcasters upcasters, JsonMapper mapper, List<MessageConverter> converters) {
		this.type = type;
		this.upcasters = upcasters;
		boolean open = Revisions.takesAny(type) || (isAbstract(type) && !type.isSealed());
		this.any = open ? new PayloadReader(type, null, mapper, converters) : null;
		Map<String, Class<?>> classes = new HashMap<>();
		if (!open) {
			addFamily(type, classes);
		}
		classes.forEach((name, member) -> this.byName.put(name, new PayloadReader(member, null, mapper, converters)));
	}

	RecordedEvent<E> read(Target target, StoredEvent stored) {
		try {
			Entry entry = this.upcasters.upcast(stored.entry());
			String name = Objects.toString(entry.text(NAMES.typeField()), "");
			PayloadReader reader = this.byName.getOrDefault(name, this.any);
			if (reader == null) {
				throw new MessageConversionException("Its type is " + ConversionErrors.quote(name) + ", and "
						+ this.type.getSimpleName() + " has only " + new TreeMap<>(this.byName).keySet());
			}
			return new Recorded<>(stored, name,
					this.type.cast(reader.read(entry, FORMAT, () -> IncomingHeaders.of(entry, FORMAT))));
		}
		catch (MessageConversionException ex) {
			throw new MessageConversionException(
					target + " cannot be read at version " + stored.version() + ". " + ex.getMessage(), ex);
		}
	}

	private void addFamily(Class<?> member, Map<String, Class<?>> classes) {
		if (!isAbstract(member)) {
			Class<?> other = classes.put(TypeNames.of(member), member);
			if (other != null && other != member) {
				throw new SluiceConfigurationException("The events " + other.getName() + " and " + member.getName()
						+ " are both named '" + TypeNames.of(member) + "'.", "Rename one with @StreamType.");
			}
		}
		else if (!member.isSealed()) {
			throw new SluiceConfigurationException(
					"The subtype " + member.getName() + " of " + this.type.getName()
							+ " is abstract and not sealed, so its events could not be read.",
					"Seal that subtype too.");
		}
		// The compiler also seals an enum whose constants have bodies
		if (member.isSealed() && !member.isEnum()) {
			for (Class<?> subtype : member.getPermittedSubclasses()) {
				addFamily(subtype, classes);
			}
		}
	}

	private static boolean isAbstract(Class<?> type) {
		return Modifier.isAbstract(type.getModifiers()) && !type.isEnum();
	}

	private record Recorded<E>(StoredEvent stored, String type, E payload) implements RecordedEvent<E> {

		@Override
		public long version() {
			return this.stored.version();
		}

		@Override
		public Instant time() {
			return this.stored.time();
		}

		@Override
		public Map<String, String> metadata() {
			Entry entry = this.stored.entry();
			Map<String, String> metadata = new LinkedHashMap<>();
			for (int i = 0; i < entry.fieldCount(); i++) {
				String name = new String(entry.name(i), StandardCharsets.UTF_8);
				if (!name.startsWith(Fields.PREFIX) && !name.equals(NAMES.bodyField())
						&& !name.equals(NAMES.typeField())) {
					metadata.put(name, new String(entry.value(i), StandardCharsets.UTF_8));
				}
			}
			return Collections.unmodifiableMap(metadata);
		}

		@Override
		public @Nullable String hash() {
			return this.stored.hash();
		}

		/** Shows no payload, since it may end in a log. */
		@Override
		public String toString() {
			return ConversionErrors.quote(this.type) + " at version " + version();
		}

	}

	/** Has a reader for each type that the application uses. Thread-safe. */
	static final class Cache {

		private final Map<Class<?>, EventReader<?>> readers = new ConcurrentHashMap<>();

		private final Upcasters upcasters;

		private final JsonMapper mapper;

		private final List<MessageConverter> converters;

		Cache(Upcasters upcasters, JsonMapper mapper, List<MessageConverter> converters) {
			this.upcasters = upcasters;
			this.mapper = mapper;
			this.converters = converters;
		}

		@SuppressWarnings("unchecked")
		<E> EventReader<E> of(Class<E> type) {
			return (EventReader<E>) this.readers.computeIfAbsent(type,
					(key) -> new EventReader<>(type, this.upcasters, this.mapper, this.converters));
		}

	}

}
