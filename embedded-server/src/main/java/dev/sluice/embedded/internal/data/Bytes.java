package dev.sluice.embedded.internal.data;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

import org.jspecify.annotations.Nullable;

/** An immutable byte string that can be a key. Its order keeps colliding keys fast. */
public final class Bytes implements Comparable<Bytes> {

	private final byte[] array;

	private int hash;

	/** Takes over the array, which nobody may change afterwards. */
	public Bytes(byte[] array) {
		this.array = array;
	}

	public static Bytes of(String text) {
		return new Bytes(text.getBytes(StandardCharsets.ISO_8859_1));
	}

	public byte[] array() {
		return this.array;
	}

	public int length() {
		return this.array.length;
	}

	@Override
	public int compareTo(Bytes other) {
		return Arrays.compareUnsigned(this.array, other.array);
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof Bytes bytes && Arrays.equals(this.array, bytes.array);
	}

	@Override
	public int hashCode() {
		if (this.hash == 0) {
			this.hash = Arrays.hashCode(this.array);
		}
		return this.hash;
	}

	/** One character for each byte, so that binary names survive a trip through text. */
	@Override
	public String toString() {
		return new String(this.array, StandardCharsets.ISO_8859_1);
	}

}
