package dev.sluice.embedded.internal.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A run of neighbouring entries. Approximate trimming removes whole nodes, so a node has
 * to fill up when Redis's would: it counts the bytes that its entries take in the packed
 * encoding, where numbers are short and names that repeat the first entry's are left out.
 */
final class StreamNode {

	private final List<StreamEntry> entries = new ArrayList<>();

	private final StreamId baseId;

	private final byte[][] baseNames;

	private StreamId lastId;

	private int appended;

	private long packedBytes;

	StreamNode(StreamId firstId, byte[][] firstFields) {
		this.baseId = firstId;
		this.lastId = firstId;
		this.baseNames = new byte[firstFields.length / 2][];
		this.packedBytes = 9L + packed(this.baseNames.length);
		for (int i = 0; i < this.baseNames.length; i++) {
			this.baseNames[i] = firstFields[2 * i];
			this.packedBytes += packed(this.baseNames[i]);
		}
	}

	StreamNode(Snapshot.Reader in) {
		this.baseId = in.id();
		this.lastId = in.id();
		this.appended = (int) in.number();
		this.packedBytes = in.number();
		this.baseNames = readStrings(in);
		in.fill(this.entries, (target) -> target.add(new StreamEntry(in.id(), readStrings(in))));
	}

	private static byte[][] readStrings(Snapshot.Reader in) {
		byte[][] strings = new byte[in.size()][];
		Arrays.setAll(strings, (i) -> in.bytes());
		return strings;
	}

	void write(Snapshot.Writer out) {
		writeStrings(out.id(this.baseId).id(this.lastId).number(this.appended).number(this.packedBytes),
				this.baseNames);
		out.number(this.entries.size());
		this.entries.forEach((entry) -> writeStrings(out.id(entry.id()), entry.fields()));
	}

	private static void writeStrings(Snapshot.Writer out, byte[][] strings) {
		out.number(strings.length);
		Arrays.stream(strings).forEach(out::bytes);
	}

	StreamId baseId() {
		return this.baseId;
	}

	/** The last ID ever appended, even if its entry is gone. */
	StreamId lastId() {
		return this.lastId;
	}

	List<StreamEntry> entries() {
		return this.entries;
	}

	/** A limit of zero is no limit. Deleted entries still take their room. */
	boolean hasRoomFor(byte[][] fields, long maxEntries, long maxBytes) {
		long content = 0;
		for (byte[] field : fields) {
			content += field.length;
		}
		long counters = (long) packed(this.entries.size()) + packed(this.appended - this.entries.size());
		return (maxEntries == 0 || this.appended < maxEntries)
				&& (maxBytes == 0 || this.packedBytes + counters + content < maxBytes);
	}

	StreamEntry append(StreamId id, byte[][] fields) {
		StreamEntry entry = new StreamEntry(id, fields);
		boolean sameNames = fields.length == 2 * this.baseNames.length;
		for (int i = 0; sameNames && i < this.baseNames.length; i++) {
			sameNames = Arrays.equals(fields[2 * i], this.baseNames[i]);
		}
		this.packedBytes += 2L + packed(entry.id().millis() - this.baseId.millis())
				+ packed(entry.id().sequence() - this.baseId.sequence());
		this.packedBytes += sameNames ? packed(this.baseNames.length + 3L)
				: packed(fields.length / 2) + packed(fields.length + 4L);
		for (int i = 0; i < fields.length; i += 2) {
			this.packedBytes += (sameNames ? 0 : packed(fields[i])) + packed(fields[i + 1]);
		}
		this.entries.add(entry);
		this.lastId = entry.id();
		this.appended++;
		return entry;
	}

	/** The index of the first entry that is not before the ID. */
	int ceiling(StreamId id) {
		int low = 0;
		int high = this.entries.size();
		while (low < high) {
			int middle = (low + high) >>> 1;
			if (this.entries.get(middle).id().isBefore(id)) {
				low = middle + 1;
			}
			else {
				high = middle;
			}
		}
		return low;
	}

	/** The index of the entry with the ID, or -1. */
	int indexOf(StreamId id) {
		int index = ceiling(id);
		return (index < this.entries.size() && this.entries.get(index).id().equals(id)) ? index : -1;
	}

	private static int packed(long number) {
		if (number >= 0 && number < 128) {
			return 2;
		}
		int bits = 65 - Long.numberOfLeadingZeros((number < 0) ? ~number : number);
		if (bits <= 13) {
			return 3;
		}
		return (bits <= 32) ? 2 + (bits + 7) / 8 : 10;
	}

	private static int packed(byte[] text) {
		Long number = Numbers.parseLong(text);
		if (number != null) {
			return packed(number);
		}
		int length = text.length + ((text.length < 64) ? 1 : (text.length < 4096) ? 2 : 5);
		return length + (38 - Integer.numberOfLeadingZeros(length)) / 7;
	}

}
