package dev.sluice.admin.internal;

import java.util.List;
import java.util.Map;

import dev.sluice.SluiceException;
import dev.sluice.StreamHeaders;
import dev.sluice.internal.codec.EntryFormat;
import dev.sluice.internal.codec.IncomingHeaders;
import dev.sluice.internal.codec.PayloadReader;
import dev.sluice.internal.spi.Entry;
import dev.sluice.internal.spi.StreamSettings;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.messaging.Message;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.converter.MessageConverter;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.util.ConcurrentLruCache;

/** Converts stored entries with the decoder that listeners use. Thread-safe. */
final class EntryConversion {

	private final ConcurrentLruCache<Class<?>, PayloadReader> readers;

	private final StreamSettings.Source settings;

	EntryConversion(JsonMapper mapper, List<MessageConverter> converters, StreamSettings.Source settings) {
		this.readers = new ConcurrentLruCache<>(64, (type) -> new PayloadReader(type, null, mapper, converters));
		this.settings = settings;
	}

	<T> Message<T> convert(StreamKey key, Entry entry, Class<T> type) {
		EntryFormat format = new EntryFormat(this.settings.get(key.stream()).format());
		Map<String, Object> headers = IncomingHeaders.of(entry, format);
		headers.put(StreamHeaders.STREAM, key.stream());
		headers.put(StreamHeaders.ENTRY_ID, entry.id());
		key.number().ifPresent((partition) -> headers.put(StreamHeaders.PARTITION, partition));
		try {
			// Class.cast would refuse the box of a primitive type
			@SuppressWarnings("unchecked")
			T payload = (T) this.readers.get(type).read(format.open(entry), format, () -> headers);
			return new GenericMessage<>(payload, headers);
		}
		catch (MessageConversionException ex) {
			throw new SluiceException("Entry " + key.address(entry.id()) + " of stream '" + key.stream()
					+ "' cannot be converted: " + ex.getMessage(), ex);
		}
	}

}
