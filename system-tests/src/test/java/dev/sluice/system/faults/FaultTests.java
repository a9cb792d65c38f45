package dev.sluice.system.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.sluice.system.faults.Fault.Kind;
import dev.sluice.system.faults.Run.Result;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** The promises, under seeded random faults. docs/guarantees.md describes the method. */
class FaultTests {

	private final Settings settings = Settings.fromSystemProperties();

	@Test
	void everyEntryIsHandledOrDeadLetteredAndOnlyFaultsRepeatOne() throws Exception {
		try (Rig rig = rig("delivery")) {
			History history = run(rig, 1, "ordering=none");
			DeliveryChecker delivery = new DeliveryChecker(history);
			verify(rig, history, delivery.violations(), "duplicates " + delivery.duplicates());
		}
	}

	@Test
	void noEntryStartsBeforeItsPredecessorHasEnded() throws Exception {
		try (Rig rig = rig("order")) {
			History history = run(rig, 4, "ordering=key");
			DeliveryChecker delivery = new DeliveryChecker(history);
			OrderChecker order = new OrderChecker(history);
			verify(rig, history, Stream.concat(delivery.violations().stream(), order.violations().stream()).toList(),
					"duplicates " + delivery.duplicates() + ", explained overlaps " + order.explainedOverlaps());
		}
	}

	private Rig rig(String name) throws IOException {
		return new Rig(name + "-" + this.settings.server().vendor() + "-" + this.settings.seed(),
				this.settings.server());
	}

	private History run(Rig rig, int partitions, String ordering) throws IOException, InterruptedException {
		Workload workload = new Workload(this.settings.seed(), 0.001, 0.02, 0.0005);
		Experiment experiment = new Experiment(rig, workload, this.settings.lease(), partitions);
		experiment.producer(this.settings.rate(), Kind.KILL, Kind.CUT);
		experiment.consumers(3, ordering, Kind.values());
		experiment.server(Kind.KILL);
		return experiment.run(this.settings.entries(), this.settings.faults());
	}

	private void verify(Rig rig, History history, List<Violation> violations, String repeats) throws IOException {
		Map<Result, Long> runs = count(history.allRuns(), Run::result);
		long resent = history.confirmed().values().stream().filter((ids) -> ids.size() > 1).count();
		String summary = this.settings + ": " + history.entries().size() + " entries, " + history.confirmed().size()
				+ " confirmed, " + resent + " of them twice, runs " + runs + ", " + history.deadLetters().size()
				+ " dead letters, " + repeats + ", faults "
				+ count(history.faults().stream(), (fault) -> fault.kind() + " " + fault.target().split("[-.]", 2)[0])
				+ ", violations " + count(violations.stream(), Violation::kind);
		System.out.println(summary);
		Files.write(rig.directory().resolve("report.txt"),
				Stream.concat(Stream.of(summary), violations.stream().map(Violation::toString)).toList());
		assertThat(violations.stream().limit(10)).as("%s; see %s", summary, rig.directory()).isEmpty();
		assertThat(runs).as("A run without failures would prove little").containsKey(Result.FAILED);
		if (history.faults()
			.stream()
			.anyMatch((fault) -> fault.kind() == Kind.KILL && fault.target().startsWith("producer"))) {
			assertThat(resent).as("Sends that a new producer repeated").isPositive();
		}
		assertThat(history.confirmed().size())
			.isGreaterThanOrEqualTo(Math.toIntExact(this.settings.entries()) - ProducerApplication.BATCH);
	}

	private static <T, K> Map<K, Long> count(Stream<T> items, Function<T, K> kind) {
		return items.collect(Collectors.groupingBy(kind, TreeMap::new, Collectors.counting()));
	}

}
