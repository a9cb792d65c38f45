package dev.sluice.embedded.internal.data;

import java.nio.ByteBuffer;

/**
 * An entry of a stream. Its names and values alternate, and names may repeat. They are
 * kept as the array that a reply holds, which is alike in RESP2 and RESP3: a read is one
 * copy, and a backlog gives the garbage collector few objects to trace.
 */
public final class StreamEntry {

	private static final short CRLF = ('\r' << 8) | '\n';

	private final StreamId id;

	private final byte[] encoded;

	StreamEntry(StreamId id, byte[][] fields) {
		int size = headerSize(fields.length);
		for (byte[] field : fields) {
			size += headerSize(field.length) + field.length + 2;
		}
		ByteBuffer out = ByteBuffer.allocate(size);
		writeHeader(out, '*', fields.length);
		for (byte[] field : fields) {
			writeHeader(out, '$', field.length);
			out.put(field).putShort(CRLF);
		}
		this.id = id;
		this.encoded = out.array();
	}

	public StreamId id() {
		return this.id;
	}

	/** For reading only: the names and values as a RESP array. */
	public byte[] encodedFields() {
		return this.encoded;
	}

	byte[][] fields() {
		ByteBuffer in = ByteBuffer.wrap(this.encoded);
		byte[][] fields = new byte[readHeader(in)][];
		for (int i = 0; i < fields.length; i++) {
			fields[i] = new byte[readHeader(in)];
			in.get(fields[i]).getShort();
		}
		return fields;
	}

	long memory() {
		return 88L + this.encoded.length;
	}

	private static int headerSize(int number) {
		return (number < 10) ? 4 : 1 + headerSize(number / 10);
	}

	private static void writeHeader(ByteBuffer out, char type, int number) {
		writeDigits(out.put((byte) type), number).putShort(CRLF);
	}

	private static ByteBuffer writeDigits(ByteBuffer out, int number) {
		return ((number < 10) ? out : writeDigits(out, number / 10)).put((byte) ('0' + number % 10));
	}

	private static int readHeader(ByteBuffer in) {
		in.get();
		int number = 0;
		for (byte digit = in.get(); digit != '\r'; digit = in.get()) {
			number = number * 10 + digit - '0';
		}
		in.get();
		return number;
	}

}
