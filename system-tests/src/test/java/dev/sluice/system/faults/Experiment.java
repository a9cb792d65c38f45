package dev.sluice.system.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.sluice.EntryId;
import dev.sluice.system.faults.Fault.Kind;
import org.awaitility.core.ConditionTimeoutException;
import tools.jackson.databind.json.JsonMapper;

import static org.awaitility.Awaitility.await;

/**
 * A producer and consumers on a {@link Rig}. A test sets it up, and runs it for its
 * {@link History}.
 */
final class Experiment {

	/** A group that has not moved for this long is stuck. */
	private static final Duration PATIENCE = Duration.ofSeconds(90);

	private final List<Node> consumers = new ArrayList<>();

	private final Rig rig;

	private final Workload workload;

	private final Duration lease;

	private final String layout;

	private final GroupProbe probe;

	private final Nemesis nemesis;

	private Node producer;

	Experiment(Rig rig, Workload workload, Duration lease, int partitions) {
		this.rig = rig;
		this.workload = workload;
		this.lease = lease;
		this.layout = "sluice.streams." + Job.STREAM + ".partitions=" + partitions;
		this.probe = new GroupProbe(rig.server(), Job.STREAM, partitions, Job.GROUP);
		this.nemesis = new Nemesis(rig.server(), workload.seed(), lease, this.probe::pending);
	}

	void producer(int perSecond, Kind... faults) {
		this.producer = this.rig.node("producer", ProducerApplication.class,
				() -> List.of(this.layout, "jobs.per-second=" + perSecond, "jobs.first=" + firstToSend()));
		this.nemesis.threaten(List.of(this.producer), List.of(faults));
	}

	/** A new producer goes back past the last confirmed batch, as if it had no record. */
	private long firstToSend() {
		return Math.max(0, this.probe.length() - 2 * ProducerApplication.BATCH);
	}

	List<Node> consumers(int count, String option, Kind... faults) {
		List<String> properties = new ArrayList<>(this.workload.toProperties());
		properties.add(this.layout);
		Stream
			.of(option, "concurrency=16", "claim.lease=" + this.lease, "retry.initial-delay=10ms",
					"retry.max-delay=200ms", "retry.max-attempts=" + Workload.MAX_ATTEMPTS)
			.forEach((property) -> properties.add("sluice.listener." + property));
		for (int i = 1; i <= count; i++) {
			this.consumers.add(this.rig.node("consumer-" + i, ConsumerApplication.class, () -> properties));
		}
		this.nemesis.threaten(this.consumers, List.of(faults));
		return this.consumers;
	}

	void server(Kind... faults) {
		this.nemesis.threatenServer(List.of(faults));
	}

	/**
	 * Spreads the faults over the entries. The producer goes on until the last fault is
	 * over, so there may be more entries than were asked for.
	 */
	History run(long entries, int faults) throws IOException, InterruptedException {
		this.consumers.forEach(Node::start);
		this.producer.start();
		this.consumers.forEach(Node::awaitReady);
		for (int i = 1; i <= faults; i++) {
			awaitEntries(entries * i / (faults + 1));
			this.nemesis.strike();
		}
		awaitEntries(entries);
		this.producer.kill();
		List<String> unfinished = drain();
		this.consumers.forEach(Node::requireAlive);
		this.consumers.forEach(Node::kill);
		Path log = this.rig.directory().resolve("faults.log");
		Files.write(log, this.nemesis.faults().stream().map(Fault::toString).toList());
		return history(unfinished);
	}

	/** Also waits for new entries, so that no fault strikes a system at rest. */
	private void awaitEntries(long entries) {
		long length = this.probe.length();
		do {
			long before = length;
			length = await("the producer sends").atMost(PATIENCE)
				.failFast(this.producer::requireAlive)
				.until(this.probe::length, (now) -> now > before);
		}
		while (length < entries);
	}

	private List<String> drain() {
		this.consumers.forEach(Node::awaitReady);
		List<String> unfinished = this.probe.unfinished();
		try {
			while (!unfinished.isEmpty()) {
				List<String> before = unfinished;
				unfinished = await().atMost(PATIENCE).until(this.probe::unfinished, (now) -> !now.equals(before));
			}
			return unfinished;
		}
		catch (ConditionTimeoutException ex) {
			return unfinished;
		}
	}

	private History history(List<String> unfinished) {
		Map<Long, List<EntryId>> confirmed = new HashMap<>();
		this.producer.readJournals((process, journal) -> journal
			.forEach((line) -> add(confirmed, line.subject(), EntryId.of(line.detail()))));
		Map<Long, List<Run>> runs = new HashMap<>();
		this.consumers.forEach((consumer) -> consumer
			.readJournals((process, journal) -> Run.of(process, journal).forEach((run) -> add(runs, run.job(), run))));
		runs.values().forEach((ofJob) -> ofJob.sort(Comparator.comparingLong(Run::start)));
		Map<Long, List<Address>> entries = new HashMap<>();
		this.probe.readEntries((address, fields) -> add(entries, job(fields), address));
		List<Long> deadLetters = new ArrayList<>();
		this.probe.readDeadLetters((address, fields) -> deadLetters.add(job(fields)));
		return new History(this.workload, confirmed, entries, runs, deadLetters, unfinished, this.nemesis.faults());
	}

	private static <T> void add(Map<Long, List<T>> byJob, long job, T value) {
		byJob.computeIfAbsent(job, (key) -> new ArrayList<>(1)).add(value);
	}

	private static long job(Map<Object, Object> fields) {
		return JsonMapper.shared().readValue((String) fields.get("payload"), Job.class).number();
	}

}
