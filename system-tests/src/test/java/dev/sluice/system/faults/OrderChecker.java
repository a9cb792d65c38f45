package dev.sluice.system.faults;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

import dev.sluice.system.faults.Run.Result;
import dev.sluice.system.faults.Violation.Kind;

/** Holds a history to the promise of order per key. */
final class OrderChecker {

	private final List<Violation> violations = new ArrayList<>();

	private final History history;

	private final Explanations explanations;

	private int explainedOverlaps;

	OrderChecker(History history) {
		this.history = history;
		this.explanations = new Explanations(history);
		history.runs().values().forEach((runs) -> checkFirstStart(runs.get(0)));
		history.allRuns()
			.collect(Collectors.groupingBy((run) -> run.job() % Job.KEYS))
			.values()
			.forEach(this::checkOverlaps);
	}

	List<Violation> violations() {
		return this.violations;
	}

	/**
	 * Counts the runs that began while a deposed owner still ran an entry of their key.
	 */
	int explainedOverlaps() {
		return this.explainedOverlaps;
	}

	/** No fault excuses this. */
	private void checkFirstStart(Run first) {
		long predecessor = first.job() - Job.KEYS;
		if (predecessor >= 0 && endOf(predecessor) > first.start()) {
			this.violations
				.add(new Violation(Kind.OUT_OF_ORDER, first + " is ahead of " + this.history.runsOf(predecessor)));
		}
	}

	/** A job ends with its first success, or with the end of its last attempt. */
	private long endOf(long job) {
		long end = Long.MAX_VALUE;
		for (Run run : this.history.runsOf(job)) {
			if (run.result() == Result.SUCCEEDED || run.attempt() >= Workload.MAX_ATTEMPTS) {
				end = Math.min(end, (run.result() == Result.KILLED) ? run.start() : run.end());
			}
		}
		return end;
	}

	private void checkOverlaps(List<Run> runsOfKey) {
		List<Run> running = new ArrayList<>();
		for (Run run : runsOfKey.stream().sorted(Comparator.comparingLong(Run::start)).toList()) {
			running.removeIf((other) -> other.result() == Result.KILLED || other.end() <= run.start());
			running.stream().filter((other) -> other.job() != run.job()).forEach((other) -> overlap(other, run));
			running.add(run);
		}
	}

	private void overlap(Run earlier, Run later) {
		if (this.explanations.explain(earlier, later).isPresent()) {
			this.explainedOverlaps++;
		}
		else {
			this.violations.add(new Violation(Kind.OVERLAP, later + " beside " + earlier));
		}
	}

}
