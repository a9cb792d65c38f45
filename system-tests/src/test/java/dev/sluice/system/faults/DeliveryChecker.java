package dev.sluice.system.faults;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.sluice.EntryId;
import dev.sluice.system.faults.Run.Result;
import dev.sluice.system.faults.Violation.Kind;

/** Holds a history to the promises of sending and of delivery. */
final class DeliveryChecker {

	private final List<Violation> violations = new ArrayList<>();

	private final Map<Fault.Kind, Integer> duplicates = new EnumMap<>(Fault.Kind.class);

	private final History history;

	private final Explanations explanations;

	DeliveryChecker(History history) {
		this.history = history;
		this.explanations = new Explanations(history);
		history.confirmed().forEach(this::checkSend);
		Set<Long> dead = checkDeadLetters();
		history.entries().forEach((job, entries) -> checkEntries(job, entries, dead.contains(job)));
		history.runs().values().forEach(this::checkRepeats);
		history.unfinished().forEach((what) -> report(Kind.UNFINISHED, what));
	}

	List<Violation> violations() {
		return this.violations;
	}

	/** Counts the explained duplicates, by the kind of fault that explains them. */
	Map<Fault.Kind, Integer> duplicates() {
		return this.duplicates;
	}

	private void checkSend(long job, List<EntryId> ids) {
		List<EntryId> stored = this.history.entriesOf(job).stream().map(Address::id).toList();
		if (!stored.containsAll(ids)) {
			report(Kind.SEND_LOST, "job " + job + " was confirmed as " + ids + ", and the stream has " + stored);
		}
	}

	private Set<Long> checkDeadLetters() {
		Set<Long> dead = new HashSet<>();
		for (long job : this.history.deadLetters()) {
			if (!dead.add(job) || !this.history.workload().isPoison(job)) {
				report(Kind.WRONG_DEAD_LETTER, "job " + job + " after " + this.history.runsOf(job));
			}
		}
		return dead;
	}

	private void checkEntries(long job, List<Address> entries, boolean dead) {
		if (entries.size() > 1) {
			report(Kind.SEND_DUPLICATED, "job " + job + " is " + entries);
		}
		List<Run> runs = this.history.runsOf(job);
		if (!dead && runs.stream().noneMatch((run) -> run.result() == Result.SUCCEEDED)) {
			report(Kind.ENTRY_LOST, "job " + job + ", " + entries + ", after " + runs);
		}
	}

	private void checkRepeats(List<Run> runs) {
		for (int i = 1; i < runs.size(); i++) {
			Run earlier = runs.get(i - 1);
			Run later = runs.get(i);
			if (!isRetry(earlier, later)) {
				this.explanations.explain(earlier, later)
					.ifPresentOrElse((fault) -> this.duplicates.merge(fault.kind(), 1, Integer::sum),
							() -> report(Kind.UNEXPLAINED_DUPLICATE, later + " after " + earlier));
			}
		}
	}

	private static boolean isRetry(Run earlier, Run later) {
		return earlier.result() == Result.FAILED && earlier.end() <= later.start()
				&& earlier.attempt() < later.attempt() && earlier.attempt() < Workload.MAX_ATTEMPTS;
	}

	private void report(Kind kind, String evidence) {
		this.violations.add(new Violation(kind, evidence));
	}

}
