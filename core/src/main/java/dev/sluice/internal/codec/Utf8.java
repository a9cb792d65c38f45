package dev.sluice.internal.codec;

import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;

import org.springframework.messaging.converter.MessageConversionException;

/** Encodes a sender's text without replacing any of it. */
final class Utf8 {

	private Utf8() {
	}

	/**
	 * Returns the bytes.
	 * @param subject starts the sentence that refuses the text
	 */
	static byte[] exactly(String text, Supplier<String> subject) {
		byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
		if (!new String(bytes, StandardCharsets.UTF_8).equals(text)) {
			throw new MessageConversionException(subject.get()
					+ " has half of a surrogate pair, which UTF-8 cannot hold. Was it cut inside a character?");
		}
		return bytes;
	}

}
