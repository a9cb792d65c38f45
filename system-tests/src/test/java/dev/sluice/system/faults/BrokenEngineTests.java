package dev.sluice.system.faults;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import dev.sluice.system.faults.Violation.Kind;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** Breaks one promise at a time in real processes, to show that the checkers notice. */
class BrokenEngineTests {

	private static final Duration LEASE = Duration.ofMillis(500);

	private final Settings settings = Settings.fromSystemProperties();

	@Test
	void anAckBeforeHandlingLosesEntriesToAKill() throws Exception {
		try (Rig rig = new Rig("ack-first", this.settings.server())) {
			Experiment experiment = new Experiment(rig, slow(0.02), LEASE, 1);
			experiment.producer(500);
			experiment.consumers(1, "ack-mode=none", Fault.Kind.KILL);
			assertThat(kinds(new DeliveryChecker(experiment.run(1000, 1)).violations())).containsOnly(Kind.ENTRY_LOST);
		}
	}

	@Test
	void leasesThatAreNotRenewedCauseDuplicatesThatNoFaultExplains() throws Exception {
		try (Rig rig = new Rig("no-renewal", this.settings.server())) {
			Path brokenScripts = Path.of(getClass().getResource("no-renewal").toURI());
			Experiment experiment = new Experiment(rig, slow(0.02), LEASE, 1);
			experiment.producer(500);
			experiment.consumers(2, "ordering=none").forEach((consumer) -> consumer.shadow(brokenScripts));
			assertThat(kinds(new DeliveryChecker(experiment.run(1000, 0)).violations()))
				.contains(Kind.UNEXPLAINED_DUPLICATE);
		}
	}

	@Test
	void withoutOrderingEntriesOvertakeTheirPredecessors() throws Exception {
		try (Rig rig = new Rig("no-order", this.settings.server())) {
			Experiment experiment = new Experiment(rig, new Workload(this.settings.seed(), 0.01, 0.02, 0), LEASE, 4);
			experiment.producer(5000);
			experiment.consumers(1, "ordering=none");
			assertThat(kinds(new OrderChecker(experiment.run(3000, 0)).violations())).contains(Kind.OUT_OF_ORDER);
		}
	}

	private Workload slow(double share) {
		return new Workload(this.settings.seed(), 0, 0, share);
	}

	private static Set<Kind> kinds(List<Violation> violations) {
		return violations.stream().map(Violation::kind).collect(Collectors.toSet());
	}

}
