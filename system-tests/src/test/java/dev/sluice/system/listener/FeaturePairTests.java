package dev.sluice.system.listener;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.sluice.AckMode;
import dev.sluice.Ordering;
import dev.sluice.SendOptions;
import dev.sluice.SluiceConfigurationException;
import dev.sluice.StreamTemplate;
import dev.sluice.admin.EntryRange;
import dev.sluice.admin.GroupInfo;
import dev.sluice.admin.StreamAdmin;
import dev.sluice.listener.ListenerEndpoint;
import dev.sluice.listener.ListenerOptions;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.listener.PairListener.Job;

import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.messaging.Message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** Tries each cell of the table of pairs in docs/listeners.md. */
class FeaturePairTests {

	private static final List<String> KEYS = List.of("a", "b", "customer-42");

	private static final List<Integer> STEPS = List.of(0, 1, 2, 3);

	private static final Map<String, String> REASONS = Map.of("batch-sendto", "no result can be tied to its input",
			"manual-sendto", "acknowledges the input itself", "async-inbox", "would end after the transaction",
			"manual-inbox", "could contradict how its transaction ends", "sendto-inbox", "just after the commit");

	private final PairListener listener = new PairListener();

	@ServerTest
	void eachPairWorksOrIsRefusedWithItsReason(TestServer server) throws IOException {
		List<Pair> pairs = documentedPairs();
		assertThat(pairs).hasSize(21);
		AppBuilder builder = server.app()
			.autoConfigurations(DataSourceAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class)
			.properties("sluice.listener.retry.initial-delay=20ms", "sluice.listener.concurrency=3");
		pairs.stream()
			.filter((pair) -> pair.has("partitioned"))
			.forEach((pair) -> builder.properties("sluice.streams[" + pair.stream() + "].partitions=4"));
		App app = builder.start();

		for (Pair pair : pairs) {
			if (pair.works()) {
				app.bean(StreamTemplate.class)
					.sendAll(pair.stream(), pair.jobs(), (job) -> SendOptions.defaults().withKey(job.key()));
				register(app, pair);
			}
			else {
				assertThatExceptionOfType(SluiceConfigurationException.class).as(pair.stream())
					.isThrownBy(() -> register(app, pair))
					.withMessageContaining(REASONS.get(pair.stream()));
			}
		}
		pairs.stream().filter(Pair::works).forEach((pair) -> assertHandled(app.bean(StreamAdmin.class), pair));
	}

	private void register(App app, Pair pair) {
		ListenerOptions options = ListenerOptions.defaults()
			.withAckMode(pair.has("manual") ? AckMode.MANUAL : null)
			.withOrdering(pair.has("ordered") ? Ordering.KEY : null);
		app.bean(StreamListenerRegistry.class)
			.register(ListenerEndpoint.of(pair.stream(), "workers").withOptions(options), this.listener, pair.method());
	}

	private void assertHandled(StreamAdmin admin, Pair pair) {
		Recorder.await().untilAsserted(() -> {
			assertThat(pair.among(this.listener.done.stream())).as(pair.stream()).containsAll(pair.jobs());
			assertThat(admin.group(pair.stream(), "workers").map(GroupInfo::pending)).as(pair.stream()).hasValue(0L);
		});
		assertOnceEach(pair, this.listener.done.stream());
		assertThat(admin.deadLetters(pair.stream(), "workers", EntryRange.all())).as(pair.stream()).isEmpty();
		if (pair.has("sendto")) {
			assertOnceEach(pair, admin.read("results", EntryRange.all(), Job.class).map(Message::getPayload));
		}
		if (pair.has("partitioned")) {
			assertThat(admin.stream(pair.stream()).partitions()).filteredOn((partition) -> partition.length() > 0)
				.hasSizeGreaterThan(1);
		}
	}

	private static void assertOnceEach(Pair pair, Stream<Job> all) {
		List<Job> jobs = pair.among(all);
		assertThat(jobs).as(pair.stream()).containsExactlyInAnyOrderElementsOf(pair.jobs());
		if (pair.has("ordered")) {
			assertThat(jobs.stream()
				.collect(Collectors.groupingBy(Job::key, Collectors.mapping(Job::step, Collectors.toList())))
				.values()).as(pair.stream()).containsOnly(STEPS);
		}
	}

	private static List<Pair> documentedPairs() throws IOException {
		List<List<String>> table = Files.readString(Path.of("../docs/listeners.md"))
			.lines()
			.dropWhile((line) -> !line.startsWith("| With |"))
			.takeWhile((line) -> line.startsWith("|"))
			.map((line) -> List.of(line.toLowerCase(Locale.ROOT).replaceAll("[ `@]", "").split("\\|", -1)))
			.toList();
		List<Pair> pairs = new ArrayList<>();
		for (List<String> row : table.subList(2, table.size())) {
			IntStream.range(2, row.size())
				.filter((column) -> !row.get(column).isEmpty())
				.forEach((column) -> pairs
					.add(new Pair(List.of(table.get(0).get(column), row.get(1)), row.get(column).equals("yes"))));
		}
		return pairs;
	}

	private record Pair(List<String> features, boolean works) {

		boolean has(String feature) {
			return this.features.contains(feature);
		}

		String stream() {
			return String.join("-", this.features);
		}

		Method method() {
			String shape = stream().replaceAll("ordered|partitioned|-", "");
			return Stream.of(PairListener.class.getDeclaredMethods())
				.filter((method) -> method.getName().equals(shape.isEmpty() ? "plain" : shape))
				.findFirst()
				.orElseThrow();
		}

		List<Job> jobs() {
			return STEPS.stream().flatMap((step) -> KEYS.stream().map((key) -> new Job(stream(), key, step))).toList();
		}

		List<Job> among(Stream<Job> jobs) {
			return jobs.filter((job) -> job.stream().equals(stream())).toList();
		}

	}

}
