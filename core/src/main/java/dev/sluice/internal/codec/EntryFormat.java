package dev.sluice.internal.codec;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

import dev.sluice.internal.spi.Entry;
import dev.sluice.internal.spi.Fields;
import dev.sluice.internal.spi.StreamSettings;
import org.jspecify.annotations.Nullable;

/** Finds the parts of received entries, where one stream's format has them. */
public final class EntryFormat {

	private static final byte[] FLAT_TYPE = Fields.FLAT_TYPE.getBytes(StandardCharsets.UTF_8);

	private final StreamSettings.Format format;

	private final byte[] bodyField;

	private final byte[] typeField;

	public EntryFormat(StreamSettings.Format format) {
		this.format = format;
		this.bodyField = format.bodyField().getBytes(StandardCharsets.UTF_8);
		this.typeField = format.typeField().getBytes(StandardCharsets.UTF_8);
	}

	/** Returns the name of the field that holds the type name. */
	public String typeField() {
		return this.format.typeField();
	}

	/** Returns the type name as it is stored, if there is one. */
	public byte @Nullable [] type(Entry entry) {
		byte[] type = entry.get(FLAT_TYPE);
		return (type != null) ? type : entry.get(this.typeField);
	}

	/** Returns whether the type name comes only from a CloudEvent's attribute. */
	public boolean isCloudEventType(Entry entry) {
		return false;
	}

	/** Returns the entry as Sluice would have written it. */
	public Entry open(Entry entry) {
		return entry;
	}

	/**
	 * Returns whether {@link #type} comes from a flat entry's field {@code type}, which
	 * many a producer has for data of its own.
	 */
	public boolean mayHaveTypeAsData(Entry entry) {
		return this.format.typeField().equals(StreamSettings.Format.DEFAULT.typeField()) && body(entry) == null
				&& entry.indexOf(FLAT_TYPE) < 0;
	}

	/** Returns a header, whether the entry is flat or not. */
	public @Nullable String header(Entry entry, String name) {
		String prefixed = entry.text(Fields.FLAT_HEADER_PREFIX + name);
		return (prefixed != null || this.format.flat()) ? prefixed : entry.text(name);
	}

	String bodyField() {
		return this.format.bodyField();
	}

	/** Returns the body, or {@code null} for a flat entry. */
	byte @Nullable [] body(Entry entry) {
		return this.format.flat() ? null : entry.get(this.bodyField);
	}

	/** Returns the fields that are not Sluice's own. Of two with one name, the last. */
	static Map<String, byte[]> data(Entry entry) {
		Map<String, byte[]> data = new LinkedHashMap<>();
		for (int i = 0; i < entry.fieldCount(); i++) {
			String name = new String(entry.name(i), StandardCharsets.UTF_8);
			if (!name.startsWith(Fields.PREFIX)) {
				data.put(name, entry.value(i));
			}
		}
		return data;
	}

	/** Returns a {@code String}, or a copy of the bytes where they are not UTF-8. */
	static Object textOrBytes(byte[] value) {
		try {
			return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString();
		}
		catch (CharacterCodingException ex) {
			return value.clone();
		}
	}

}
