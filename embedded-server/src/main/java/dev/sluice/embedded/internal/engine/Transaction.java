package dev.sluice.embedded.internal.engine;

import java.util.ArrayList;
import java.util.List;

/** A session's state between MULTI and EXEC. */
public final class Transaction {

	private final List<Call> queued = new ArrayList<>();

	private boolean open;

	private boolean aborted;

	private long memory;

	public boolean isOpen() {
		return this.open;
	}

	/** Whether a command was refused while it was being queued. */
	public boolean isAborted() {
		return this.aborted;
	}

	public int size() {
		return this.queued.size();
	}

	long memory() {
		return this.memory;
	}

	public void begin() {
		this.open = true;
	}

	/** Ends the transaction and returns what was queued. */
	public List<Call> end() {
		List<Call> calls = List.copyOf(this.queued);
		this.queued.clear();
		this.open = false;
		this.aborted = false;
		this.memory = 0;
		return calls;
	}

	void queue(Call call) {
		this.queued.add(call);
		this.memory += call.memory();
	}

	void abort() {
		this.aborted = this.open;
	}

}
