package dev.sluice.embedded.internal.data;

/** An entry of a stream. Its names and values alternate, and names may repeat. */
public final class StreamEntry {

	private final StreamId id;

	private final byte[][] fields;

	public StreamEntry(StreamId id, byte[][] fields) {
		this.id = id;
		this.fields = fields;
	}

	public StreamId id() {
		return this.id;
	}

	public byte[][] fields() {
		return this.fields;
	}

	int contentLength() {
		int length = 0;
		for (byte[] field : this.fields) {
			length += field.length;
		}
		return length;
	}

	long memory() {
		return 88 + 24L * this.fields.length + contentLength();
	}

}
