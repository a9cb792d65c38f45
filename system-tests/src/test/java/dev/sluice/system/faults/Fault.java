package dev.sluice.system.faults;

import java.util.Set;

/**
 * A fault that was injected.
 *
 * @param target the name of a process, or {@link #SERVER}
 * @param begin a time before it had any effect
 * @param end when it was taken away
 * @param pending the entries that the server had pending as it began
 */
record Fault(Kind kind, String target, long begin, long end, Set<Address> pending) {

	static final String SERVER = "server";

	boolean touches(String process) {
		return this.target.equals(SERVER) || this.target.equals(process);
	}

	@Override
	public String toString() {
		return this.begin + " " + this.end + " " + this.kind + " " + this.target + ", " + this.pending.size()
				+ " pending";
	}

	enum Kind {

		/** {@code kill -9}, and a new start. */
		KILL,

		/** SIGTERM, and a new start. */
		LEAVE,

		/** SIGSTOP, and SIGCONT a while later. */
		FREEZE,

		/** Its connections are closed several times in quick succession. */
		CUT,

		/** Its connections are closed, and new ones refused for a while. */
		OUTAGE,

		/** Its connections drop all traffic, and stay open. */
		SILENCE

	}

}
