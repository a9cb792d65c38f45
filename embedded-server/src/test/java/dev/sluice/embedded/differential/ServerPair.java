package dev.sluice.embedded.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.sluice.embedded.EmbeddedStreamServer;
import dev.sluice.embedded.Resp;
import dev.sluice.embedded.ServerProfile;
import dev.sluice.embedded.TestClient;
import dev.sluice.embedded.differential.CommandGenerator.Step;
import dev.sluice.testbed.ServerBinary;
import dev.sluice.testbed.ServerProcess;

import static org.assertj.core.api.Assertions.assertThat;

/** A real server, and the embedded one with the profile that imitates it. */
final class ServerPair implements AutoCloseable {

	private static final Map<String, ServerProfile> PROFILES = Map.of("Redis 8.8", ServerProfile.REDIS_8_8, "Redis 7.2",
			ServerProfile.REDIS_7_2, "Valkey 9", ServerProfile.VALKEY_9);

	private final ServerProcess real;

	private final EmbeddedStreamServer embedded;

	ServerPair(ServerBinary binary) {
		this.real = ServerProcess.start(binary);
		this.embedded = EmbeddedStreamServer.builder().profile(profileOf(binary).orElseThrow()).build().start();
	}

	static List<ServerBinary> imitatedServers() {
		return ServerBinary.all().stream().filter((binary) -> profileOf(binary).isPresent()).toList();
	}

	private static Optional<ServerProfile> profileOf(ServerBinary binary) {
		return PROFILES.keySet().stream().filter(binary::is).findAny().map(PROFILES::get);
	}

	int realPort() {
		return this.real.port();
	}

	int embeddedPort() {
		return this.embedded.port();
	}

	/** Runs the steps on both servers from empty, and describes the first difference. */
	Optional<String> compare(List<Step> steps, int protocol) {
		List<List<String>> commands = steps.stream().flatMap((step) -> step.commands().stream()).toList();
		List<Resp> expected = run(realPort(), commands, protocol);
		List<Resp> actual = run(embeddedPort(), commands, protocol);
		return IntStream.range(0, commands.size())
			.filter((i) -> !expected.get(i).equals(actual.get(i)))
			.mapToObj((i) -> "at " + commands.get(i) + "\n  real:     " + expected.get(i) + "\n  embedded: "
					+ actual.get(i))
			.findFirst();
	}

	/** Drops ever smaller runs of steps for as long as a difference remains. */
	static List<Step> shrink(List<Step> steps, Predicate<List<Step>> differs) {
		List<Step> smallest = steps;
		for (int run = Integer.highestOneBit(steps.size()); run > 0; run /= 2) {
			for (int end = smallest.size(); end > 0; end -= run) {
				List<Step> candidate = new ArrayList<>(smallest);
				candidate.subList(Math.max(0, end - run), end).clear();
				smallest = differs.test(candidate) ? candidate : smallest;
			}
		}
		return smallest;
	}

	private static List<Resp> run(int port, List<List<String>> commands, int protocol) {
		try (TestClient client = new TestClient(port)) {
			client.write("HELLO " + protocol + "\r\nFLUSHALL\r\n"
					+ "CONFIG SET stream-node-max-entries 100 stream-node-max-bytes 4096\r\n"
					+ commands.stream().map(TestClient::encode).collect(Collectors.joining()));
			assertThat(List.of(client.read(), client.read(), client.read())).noneMatch((reply) -> reply.type() == '-');
			Normalizer normalizer = new Normalizer();
			return commands.stream().map((command) -> normalizer.normalize(command, client.read())).toList();
		}
	}

	@Override
	public void close() {
		this.embedded.close();
		this.real.close();
	}

}
