package dev.sluice.embedded.internal.data;

/** Distinct members, in insertion order. */
public final class SetValue implements Value {

	private static final int MEMBER_OVERHEAD = 180;

	private final ScanMap<Boolean> members = new ScanMap<>();

	private long memory = 160;

	/** For reading only. */
	public ScanMap<Boolean> members() {
		return this.members;
	}

	public boolean contains(Bytes member) {
		return this.members.get(member) != null;
	}

	public boolean add(Bytes member) {
		boolean added = this.members.put(member, true) == null;
		this.memory += added ? MEMBER_OVERHEAD + member.length() : 0;
		return added;
	}

	public boolean remove(Bytes member) {
		boolean removed = this.members.remove(member) != null;
		this.memory -= removed ? MEMBER_OVERHEAD + member.length() : 0;
		return removed;
	}

	@Override
	public String type() {
		return "set";
	}

	@Override
	public long memory() {
		return this.memory;
	}

	@Override
	public boolean isExhausted() {
		return this.members.size() == 0;
	}

}
