package dev.sluice.embedded.differential;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.sluice.embedded.Resp;
import dev.sluice.embedded.TestClient;
import dev.sluice.embedded.differential.CommandGenerator.Step;
import dev.sluice.testbed.ServerBinary;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Compares the embedded server, reply for reply, with each real server that it has a
 * profile for. The system properties {@code sluice.test.commands} and
 * {@code sluice.test.seed} choose a longer or another run.
 */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("dev.sluice.embedded.differential.ServerPair#imitatedServers")
class DifferentialTests {

	private static final int COMMANDS = Integer.getInteger("sluice.test.commands", 10_000);

	private static final long SEED = Long.getLong("sluice.test.seed", 1);

	private static final int MAX_REPORTED = 8;

	@AutoClose
	private final ServerPair servers;

	DifferentialTests(ServerBinary binary) {
		this.servers = new ServerPair(binary);
	}

	@ParameterizedTest(name = "RESP{0}")
	@ValueSource(ints = { 2, 3 })
	void randomCommandsGetTheSameReplies(int protocol) {
		Map<String, String> differences = new LinkedHashMap<>();
		long sent = 0;
		for (long seed = (SEED * 10 + protocol) * 1_000_000; sent < COMMANDS
				&& differences.size() < MAX_REPORTED; seed++) {
			List<Step> episode = new CommandGenerator(seed).episode(200);
			sent += episode.stream().mapToInt((step) -> step.commands().size()).sum();
			Optional<String> difference = this.servers.compare(episode, protocol);
			String command = difference.orElse("").split(",", 2)[0];
			if (difference.isPresent() && !differences.containsKey(command)) {
				differences.put(command, "seed " + seed + ":\n" + shrunk(episode, protocol, difference.get()));
			}
		}
		assertThat(differences).withFailMessage(() -> String.join("\n", differences.values())).isEmpty();
	}

	@ParameterizedTest(name = "RESP{0}")
	@ValueSource(ints = { 2, 3 })
	void scriptsGetTheSameReplies(int protocol) {
		List<String> differences = CommandGenerator.lines("scripts.txt")
			.stream()
			.map((script) -> new Step(List.of(List.of("EVAL", script, "1", "key", "bin\0\377ary"))))
			.flatMap((step) -> this.servers.compare(List.of(step), protocol).stream())
			.toList();
		assertThat(differences).withFailMessage(() -> String.join("\n", differences)).isEmpty();
	}

	/** Cases that take a long random run to come by. */
	@ParameterizedTest
	@ValueSource(strings = { "SWAPDB 0 9223372036854775807", "RPUSH l a;WATCH l;LTRIM l 0 0;MULTI;EXEC",
			"SET k a IFNE b NX GET;SET k b IFEQ a XX;SET k c NX IFEQ b;SET k d IFEQ x IFEQ b;GET k",
			"PSETEX a 3600000 v;PTTL a;PEXPIRE a 7200000 GT;PTTL a;PEXPIRE a 0;EXISTS a;PSETEX a 0 v",
			"SET a v;SELECT 1;SET b v;FLUSHDB x;FLUSHDB ASYNC;DBSIZE;SELECT 0;DBSIZE",
			"PSUBSCRIBE a*;PSUBSCRIBE b*;PING;PUNSUBSCRIBE a*;PUNSUBSCRIBE;PUNSUBSCRIBE;QUIT;PING",
			"SET k abc;BITCOUNT k -2 -3 x;BITCOUNT k 2 1 x",
			"XADD s 1 f v;XADD s 5 f v;XDEL s 5;XTRIM s MINID 4 DELREF;XINFO STREAM s",
			"ZADD a inf x 1 y;ZADD b 2 x;ZINTER 2 a b WEIGHTS 0 1 WITHSCORES",
			"CONFIG SET stream-node-max-entries 3;XADD s 1 f v;XADD s 2 f v;XADD s 3 f v;XADD s 4 f v;XADD s 5 f v;"
					+ "XGROUP CREATE s g 0;XREADGROUP GROUP g c STREAMS s >;XACK s g 4 5;XTRIM s MAXLEN 4 ACKED" })
	void aRareSequenceGetsTheSameReplies(String sequence) {
		Step step = new Step(Stream.of(sequence.split(";")).map((command) -> List.of(command.split(" "))).toList());
		assertThat(this.servers.compare(List.of(step), 2)).isEmpty();
	}

	@Test
	void aPlantedDifferenceIsFoundAndShrunkToItsCause() {
		List<Step> episode = new ArrayList<>(new CommandGenerator(1).episode(40));
		// The one deliberate difference here: each server dumps in a format of its own
		episode.add(10, new Step(List.of(List.of("SET", "planted", "v"))));
		episode.add(20, new Step(List.of(List.of("DUMP", "planted"))));
		assertThat(shrunk(episode, 2, "")).startsWith("  SET planted v\n  DUMP planted\nat [DUMP, planted]");
	}

	@Test
	void aBlockedClientIsWokenOrLeftAloneByTheSameCommands() {
		for (String blocking : List.of("XREADGROUP GROUP g c BLOCK 0 STREAMS s >", "XREAD BLOCK 0 STREAMS other s $ $",
				"XREADGROUP GROUP g c BLOCK 0 CLAIM 600000 STREAMS s >", "BLMOVE list s LEFT LEFT 0", "BZPOPMIN z 0")) {
			for (String event : List.of("XADD s 2-1 f v", "DEL s", "FLUSHALL", "SWAPDB 0 1", "RENAME s t", "SET s text",
					"XGROUP DESTROY s g", "XGROUP DELCONSUMER s g c", "XGROUP SETID s g 0", "XNACK s g FAIL IDS 1 1-1",
					"XCLAIM s g d 0 1-1 TIME 0", "RPUSH list a", "ZADD z 1 a", "SET z text")) {
				assertThat(outcome(this.servers.embeddedPort(), blocking, event)).as("%s during %s", event, blocking)
					.isEqualTo(outcome(this.servers.realPort(), blocking, event));
			}
		}
	}

	private static Resp outcome(int port, String blocking, String event) {
		try (TestClient blocked = new TestClient(port); TestClient other = new TestClient(port)) {
			List.of("FLUSHALL", "XADD s 1-1 f v", "XGROUP CREATE s g 0", "XREADGROUP GROUP g c STREAMS s >")
				.forEach(other::call);
			String id = blocked.call("CLIENT ID").substring(1);
			blocked.send(blocking);
			String name = "cmd=" + blocking.split(" ", 2)[0].toLowerCase(Locale.ROOT) + " ";
			await().pollInSameThread()
				.pollInterval(Duration.ofMillis(1))
				.atMost(Duration.ofSeconds(60))
				.until(() -> other.call("CLIENT LIST ID " + id).contains(name));
			other.call(event);
			other.call("CLIENT UNBLOCK " + id + " ERROR");
			return new Normalizer().normalize(List.of(blocking.split(" ")), blocked.read());
		}
	}

	private String shrunk(List<Step> episode, int protocol, String original) {
		List<Step> steps = ServerPair.shrink(episode,
				(candidate) -> this.servers.compare(candidate, protocol).isPresent());
		return steps.stream()
			.flatMap((step) -> step.commands().stream())
			.map((command) -> "  " + String.join(" ", command) + "\n")
			.collect(Collectors.joining())
				+ this.servers.compare(steps, protocol).orElse("not repeatable, " + original);
	}

}
