package dev.sluice.internal.codec.foreign;

import java.util.Arrays;

import org.jspecify.annotations.Nullable;

/**
 * Recognises what {@code RedisTemplate} writes by default. It is never deserialized,
 * since that would run code of the producer's choice.
 */
public final class JdkSerialized {

	/** Ends a sentence that starts with what was found. */
	public static final String FAULT = "is written with JDK serialization, which Sluice never reads. Have the "
			+ "producer use StreamTemplate or StringRedisTemplate, or give its RedisTemplate string or JSON serializers";

	private static final byte[] MAGIC = { (byte) 0xAC, (byte) 0xED, 0, 5 };

	private JdkSerialized() {
	}

	public static boolean is(byte @Nullable [] value) {
		return value != null && value.length >= MAGIC.length && value[0] == MAGIC[0]
				&& Arrays.equals(value, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
	}

}
