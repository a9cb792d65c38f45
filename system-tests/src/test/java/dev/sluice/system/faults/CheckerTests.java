package dev.sluice.system.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import dev.sluice.EntryId;
import dev.sluice.system.faults.Run.Result;
import dev.sluice.system.faults.Violation.Kind;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** What the checkers accept and refuse, on small histories. Times are in seconds. */
class CheckerTests {

	private static final long JOB = 7;

	private static final long FOLLOWER = JOB + Job.KEYS;

	private final Map<Long, List<EntryId>> confirmed = new HashMap<>();

	private final Map<Long, List<Address>> entries = new HashMap<>(Map.of(JOB, List.of(address(JOB))));

	private final Map<Long, List<Run>> runs = new HashMap<>();

	private final List<Long> deadLetters = new ArrayList<>();

	private final List<String> unfinished = new ArrayList<>();

	private final List<Fault> faults = new ArrayList<>();

	private final History history = new History(new Workload(1, 0, 0, 0), this.confirmed, this.entries, this.runs,
			this.deadLetters, this.unfinished, this.faults);

	@Test
	void aRetryNeedsNoFault() {
		run(JOB, "a", 1, 1, 2, Result.FAILED);
		run(JOB, "b", 2, 3, 4, Result.SUCCEEDED);
		assertThat(delivery()).isEmpty();
	}

	@Test
	void anEntryThatOnlyFailedIsLost() {
		run(JOB, "a", 1, 1, 2, Result.FAILED);
		assertThat(delivery()).containsExactly(Kind.ENTRY_LOST);
	}

	@Test
	void aGoodEntryMustNotBeDeadLettered() {
		this.deadLetters.add(JOB);
		assertThat(delivery()).containsExactly(Kind.WRONG_DEAD_LETTER);
	}

	@Test
	void aConfirmedSendMustBeInTheStreamOnceAndUnderItsId() {
		run(JOB, "a", 1, 1, 2, Result.SUCCEEDED);
		this.confirmed.put(JOB, List.of(EntryId.of(99, 0)));
		this.entries.put(JOB, List.of(address(JOB), address(JOB + 1)));
		assertThat(delivery()).containsExactly(Kind.SEND_LOST, Kind.SEND_DUPLICATED);
	}

	@Test
	void nothingMayStayPending() {
		run(JOB, "a", 1, 1, 2, Result.SUCCEEDED);
		this.unfinished.add("jobs has 1 pending entries");
		assertThat(delivery()).containsExactly(Kind.UNFINISHED);
	}

	@Test
	void aFaultWhileTheEntryWasHeldExplainsADuplicate() {
		ranTwice();
		fault(Fault.Kind.KILL, "a", 12, 13, address(JOB));
		assertThat(delivery()).isEmpty();
	}

	@Test
	void noOtherFaultExplainsADuplicate() {
		ranTwice();
		fault(Fault.Kind.KILL, Fault.SERVER, 1, 2, address(JOB));
		fault(Fault.Kind.KILL, "a bystander", 12, 13, address(JOB));
		fault(Fault.Kind.LEAVE, "a", 12, 13, address(JOB));
		fault(Fault.Kind.CUT, "a", 12, 13, address(JOB + 1));
		fault(Fault.Kind.KILL, Fault.SERVER, 21, 22, address(JOB));
		assertThat(delivery()).containsExactly(Kind.UNEXPLAINED_DUPLICATE);
	}

	@Test
	void aThawedThreadMayStartOneStaleEntryButNoSecond() {
		ranTwice();
		fault(Fault.Kind.FREEZE, "b", 5, 19, address(JOB));
		assertThat(delivery()).isEmpty();
		run(JOB + 1, "b", 1, 19, 19, Result.SUCCEEDED);
		assertThat(delivery()).containsExactly(Kind.UNEXPLAINED_DUPLICATE);
	}

	@Test
	void noFaultExcusesAStartWhileThePredecessorAwaitsItsRetry() {
		fault(Fault.Kind.FREEZE, "a", 0, 9, address(JOB));
		run(JOB, "a", 1, 1, 2, Result.FAILED);
		run(FOLLOWER, "a", 1, 3, 4, Result.SUCCEEDED);
		run(JOB, "a", 2, 5, 6, Result.SUCCEEDED);
		assertThat(order()).containsExactly(Kind.OUT_OF_ORDER);
	}

	@Test
	void onlyAProcessThatWasStruckMayFinishBesideAFollower() {
		run(JOB, "a", 1, 1, 9, Result.SUCCEEDED);
		run(JOB, "b", 2, 4, 5, Result.SUCCEEDED);
		run(FOLLOWER, "b", 1, 6, 7, Result.SUCCEEDED);
		assertThat(order()).containsExactly(Kind.OVERLAP);
		fault(Fault.Kind.FREEZE, "a", 2, 8, address(JOB));
		assertThat(order()).isEmpty();
	}

	private void ranTwice() {
		run(JOB, "a", 1, 10, 11, Result.SUCCEEDED);
		run(JOB, "b", 2, 20, 21, Result.SUCCEEDED);
	}

	private void run(long job, String process, int attempt, int start, int end, Result result) {
		this.runs.computeIfAbsent(job, (key) -> new ArrayList<>())
			.add(new Run(job, process, 1, attempt, nanos(start), nanos(end), result));
	}

	private void fault(Fault.Kind kind, String target, int begin, int end, Address pending) {
		this.faults.add(new Fault(kind, target, nanos(begin), nanos(end), Set.of(pending)));
	}

	private Stream<Kind> delivery() {
		return new DeliveryChecker(this.history).violations().stream().map(Violation::kind);
	}

	private Stream<Kind> order() {
		return new OrderChecker(this.history).violations().stream().map(Violation::kind);
	}

	private static Address address(long number) {
		return new Address(Job.STREAM, EntryId.of(number, 0));
	}

	private static long nanos(int seconds) {
		return TimeUnit.SECONDS.toNanos(seconds);
	}

}
