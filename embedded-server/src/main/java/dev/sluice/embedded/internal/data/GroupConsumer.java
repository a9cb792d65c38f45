package dev.sluice.embedded.internal.data;

import java.util.NavigableMap;
import java.util.TreeMap;

/** A named member of a consumer group. */
public final class GroupConsumer {

	private final Bytes name;

	private final NavigableMap<StreamId, PendingEntry> pending = new TreeMap<>();

	private long seenTime;

	private long activeTime = -1;

	GroupConsumer(Bytes name) {
		this.name = name;
	}

	public Bytes name() {
		return this.name;
	}

	/** For reading only: the group changes it. */
	public NavigableMap<StreamId, PendingEntry> pending() {
		return this.pending;
	}

	/** When it last tried to read or claim. */
	public long seenTime() {
		return this.seenTime;
	}

	/** When it last received an entry, or -1. */
	public long activeTime() {
		return this.activeTime;
	}

	void seenAt(long time) {
		this.seenTime = time;
	}

	public void activeAt(long time) {
		this.activeTime = time;
	}

}
