package dev.sluice.internal.codec;

import java.nio.charset.StandardCharsets;
import java.util.List;

import dev.sluice.StreamHeaders;
import org.jspecify.annotations.Nullable;

import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.converter.MessageConversionException;

/** What an outgoing entry says of its payload's type. Its arrays are never changed. */
public final class TypeLabel {

	private static final ClassValue<TypeLabel> OF_CLASS = new ClassValue<>() {
		@Override
		protected TypeLabel computeValue(Class<?> type) {
			Class<?> authored = TypeNames.authored(type);
			return new TypeLabel(TypeNames.of(authored), Supertypes.format(authored), Revisions.of(authored));
		}
	};

	private final String name;

	private final byte @Nullable [] supertypes;

	private final int revision;

	TypeLabel(String name, byte @Nullable [] supertypes, int revision) {
		this.name = name;
		this.supertypes = supertypes;
		this.revision = revision;
	}

	public static TypeLabel of(Class<?> type) {
		return OF_CLASS.get(type);
	}

	/**
	 * Returns the label of a message.
	 * @param payload its payload, out of any proxy
	 */
	static TypeLabel of(Message<?> message, Object payload) {
		MessageHeaders headers = message.getHeaders();
		TypeLabel label = of(payload.getClass());
		ReceivedType received = ReceivedType.of(headers);
		Object name = headers.get(StreamHeaders.TYPE);
		if (received != null) {
			label = received.labelFor(payload, label);
		}
		else if (name != null) {
			label = label.named(OutgoingHeaders.text(StreamHeaders.TYPE, name));
		}
		Object revision = headers.get(StreamHeaders.REVISION);
		// Only a class knows which revision it writes
		return (revision != null && TypeNames.isUntyped(payload.getClass()))
				? new TypeLabel(label.name, label.supertypes, revision(revision)) : label;
	}

	String name() {
		return this.name;
	}

	/** Returns the field that lists the supertypes, if there are any. */
	public byte @Nullable [] supertypes() {
		return this.supertypes;
	}

	/** Returns this with the name that the sender has chosen, if any. */
	TypeLabel named(@Nullable String chosen) {
		return (chosen != null) ? new TypeLabel(chosen, this.supertypes, this.revision) : this;
	}

	/** Adds the names and values of the fields that follow the type name. */
	void addDetails(List<byte[]> fields) {
		if (this.supertypes != null) {
			fields.add(Supertypes.FIELD);
			fields.add(this.supertypes);
		}
		if (this.revision != 1) {
			fields.add(Revisions.FIELD);
			fields.add(Integer.toString(this.revision).getBytes(StandardCharsets.UTF_8));
		}
	}

	private static int revision(Object header) {
		if (!header.toString().matches("[1-9]\\d{0,8}")) {
			throw new MessageConversionException(
					"The header '" + StreamHeaders.REVISION + "' must be a whole number from 1");
		}
		return Integer.parseInt(header.toString());
	}

}
