package dev.sluice.embedded.internal.data;

/** Fields and their values, in insertion order. */
public final class HashValue implements Value {

	private static final int FIELD_OVERHEAD = 200;

	private final ScanMap<byte[]> fields = new ScanMap<>();

	private long memory = 160;

	/** For reading only. */
	public ScanMap<byte[]> fields() {
		return this.fields;
	}

	/** Returns whether the field is new. */
	public boolean put(Bytes field, byte[] value) {
		byte[] previous = this.fields.put(field, value);
		this.memory += value.length + ((previous != null) ? -previous.length : FIELD_OVERHEAD + field.length());
		return previous == null;
	}

	public boolean remove(Bytes field) {
		byte[] previous = this.fields.remove(field);
		if (previous != null) {
			this.memory -= FIELD_OVERHEAD + field.length() + previous.length;
		}
		return previous != null;
	}

	@Override
	public String type() {
		return "hash";
	}

	@Override
	public long memory() {
		return this.memory;
	}

	@Override
	public boolean isExhausted() {
		return this.fields.size() == 0;
	}

}
