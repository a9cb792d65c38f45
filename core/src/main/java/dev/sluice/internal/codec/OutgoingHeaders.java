package dev.sluice.internal.codec;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

import dev.sluice.EntryId;
import dev.sluice.StreamHeaders;
import dev.sluice.internal.spi.Fields;
import dev.sluice.internal.spi.StreamSettings;

import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.util.ClassUtils;

/** Decides which headers are written, and as what text. */
final class OutgoingHeaders {

	/** These have a meaning only inside one process, or a field of their own. */
	private static final Set<String> NOT_WRITTEN = Set.of(MessageHeaders.ID, MessageHeaders.TIMESTAMP,
			MessageHeaders.REPLY_CHANNEL, MessageHeaders.ERROR_CHANNEL, StreamHeaders.KEY, StreamHeaders.TYPE,
			StreamHeaders.REVISION, ReceivedType.HEADER);

	private OutgoingHeaders() {
	}

	/**
	 * Returns the headers to write of a message, sorted, so that equal messages give
	 * equal entries.
	 */
	static Map<String, Object> of(MessageHeaders headers, StreamSettings.Format format) {
		// A message that a listener received may be sent on, less what described its
		// delivery
		boolean received = headers.containsKey(StreamHeaders.ENTRY_ID);
		Map<String, Object> written = new TreeMap<>();
		headers.forEach((name, value) -> {
			if (value != null && !NOT_WRITTEN.contains(name) && !(received && isReserved(name, format))) {
				written.put(name, value);
			}
		});
		return written;
	}

	static String fieldName(String header, StreamSettings.Format format) {
		if (isReserved(header, format)) {
			throw new MessageConversionException("The header '" + header + "' would clash with a field of Sluice's own"
					+ (format.flat() ? "" : " ('" + format.bodyField() + "', '" + format.typeField() + "')")
					+ " or starts with '" + Fields.PREFIX + "'. Rename it; to set the key or the type name, "
					+ "use SendOptions.withKey or withType");
		}
		return format.flat() ? Fields.FLAT_HEADER_PREFIX + header : header;
	}

	static byte[] value(String header, Object value) {
		return (value instanceof byte[] bytes) ? bytes.clone() : text(header, value).getBytes(StandardCharsets.UTF_8);
	}

	@SuppressWarnings("JavaUtilDate") // toInstant() throws for a java.sql.Date
	static String text(String header, Object value) {
		if (value instanceof Enum<?> constant) {
			return constant.name();
		}
		if (value instanceof Date date) {
			return Instant.ofEpochMilli(date.getTime()).toString();
		}
		if (ClassUtils.isSimpleValueType(value.getClass()) || value instanceof Duration || value instanceof EntryId) {
			return value.toString();
		}
		throw new MessageConversionException("The header '" + header + "' is a " + value.getClass().getName()
				+ ", which has no agreed form as text. Convert it to a String, or move it into the payload");
	}

	private static boolean isReserved(String header, StreamSettings.Format format) {
		return header.startsWith(Fields.PREFIX)
				|| (!format.flat() && (header.equals(format.bodyField()) || header.equals(format.typeField())));
	}

}
