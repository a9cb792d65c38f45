package dev.sluice.embedded.internal.data;

/** The ID of a stream entry. Both parts are unsigned. */
public record StreamId(long millis, long sequence) implements Comparable<StreamId> {

	public static final StreamId MIN = new StreamId(0, 0);

	public static final StreamId MAX = new StreamId(-1, -1);

	/** The following ID. The largest wraps around. */
	public StreamId next() {
		return new StreamId((this.sequence == -1) ? this.millis + 1 : this.millis, this.sequence + 1);
	}

	/** The preceding ID. The smallest wraps around. */
	public StreamId previous() {
		return new StreamId((this.sequence == 0) ? this.millis - 1 : this.millis, this.sequence - 1);
	}

	public boolean isAfter(StreamId other) {
		return compareTo(other) > 0;
	}

	public boolean isBefore(StreamId other) {
		return compareTo(other) < 0;
	}

	@Override
	public int compareTo(StreamId other) {
		return (this.millis != other.millis) ? Long.compareUnsigned(this.millis, other.millis)
				: Long.compareUnsigned(this.sequence, other.sequence);
	}

	@Override
	public String toString() {
		return Long.toUnsignedString(this.millis) + "-" + Long.toUnsignedString(this.sequence);
	}

}
