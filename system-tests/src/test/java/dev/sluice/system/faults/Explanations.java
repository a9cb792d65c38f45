package dev.sluice.system.faults;

import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Decides whether a fault explains that two runs both happened. Being close in time is
 * not enough: the fault must have struck the earlier run's process, or the server, while
 * that process held the entry.
 */
final class Explanations {

	/**
	 * For this long after a fault, a process may still be backing off from it, and so be
	 * late with renewals and acks.
	 */
	static final long RECOVERY = TimeUnit.SECONDS.toNanos(2);

	private final History history;

	Explanations(History history) {
		this.history = history;
	}

	Optional<Fault> explain(Run earlier, Run later) {
		return this.history.faults()
			.stream()
			// Leaving in good order must cost no duplicate
			.filter((fault) -> fault.kind() != Fault.Kind.LEAVE && fault.begin() < later.start())
			.filter((fault) -> struckWhileHeld(fault, earlier) || frozeAtItsStart(fault, later))
			.reduce((first, last) -> last);
	}

	private boolean struckWhileHeld(Fault fault, Run run) {
		if (!fault.touches(run.process())) {
			return false;
		}
		return (run.start() >= fault.begin()) ? run.start() <= fault.end() + RECOVERY : wasPending(fault, run);
	}

	/**
	 * A thread can freeze after the last look at its lease and before the handler's first
	 * line. It then goes on with an entry that has since run elsewhere. That can be true
	 * only of the first run that each thread starts as it thaws.
	 */
	private boolean frozeAtItsStart(Fault fault, Run run) {
		if (fault.kind() != Fault.Kind.FREEZE || !fault.target().equals(run.process())
				|| run.start() > fault.end() + RECOVERY) {
			return false;
		}
		// The signals take a moment, so only its middle is surely within the freeze
		long frozen = fault.begin() + (fault.end() - fault.begin()) / 2;
		return this.history.allRuns()
			.filter((other) -> other.thread() == run.thread() && other.process().equals(run.process()))
			.noneMatch((other) -> other.start() > frozen && other.start() < run.start());
	}

	private boolean wasPending(Fault fault, Run run) {
		return this.history.entriesOf(run.job()).stream().anyMatch(fault.pending()::contains);
	}

}
