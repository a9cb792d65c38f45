package dev.sluice.embedded;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs the packaged jar in a JVM of its own, with a small heap. */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = ThreadMode.SEPARATE_THREAD)
class StandaloneJarIT {

	private static final int BATCH = 1000;

	private Process process;

	@AfterEach
	void stop() {
		this.process.destroyForcibly().onExit().join();
	}

	@Test
	void aFloodOfEntriesEndsInOomAndTheServerGoesOn() throws IOException {
		String greeting = launch("--port", "0", "--profile", "valkey-9");
		assertThat(greeting).contains("VALKEY_9");
		String port = Pattern.compile("port (\\d+)").matcher(greeting).results().findFirst().orElseThrow().group(1);
		try (TestClient client = new TestClient(Integer.parseInt(port))) {
			String add = TestClient.encode(List.of("XADD", "s", "*", "f", "v".repeat(140)));
			Resp last;
			do {
				client.write(add.repeat(BATCH));
				last = IntStream.range(0, BATCH).mapToObj((i) -> client.read()).toList().get(BATCH - 1);
			}
			while (last.type() == '$');
			assertThat(last.toString()).startsWith("-OOM");
			assertThat(client.call("EVAL", "return redis.call('XLEN', 's') > 20000", "0")).isEqualTo(":1");
			client.call("XTRIM s MAXLEN 0");
			assertThat(client.call("SET k v")).isEqualTo("+OK");
		}
	}

	@Test
	void aBadOptionIsNamedAndEndsTheProcess() throws Exception {
		assertThat(launch("--max-memory", "lots")).isEqualTo("'lots' is not a valid value for --max-memory");
		assertThat(this.process.waitFor()).isEqualTo(2);
	}

	/** Returns the first line that the server prints. */
	private String launch(String... options) throws IOException {
		List<String> command = new ArrayList<>(
				List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx48m", "-jar",
						System.getProperty("sluice.test.jar")));
		command.addAll(List.of(options));
		this.process = new ProcessBuilder(command).redirectErrorStream(true).start();
		// Newer JVMs warn about Netty, and any JVM echoes JAVA_TOOL_OPTIONS
		return this.process.inputReader()
			.lines()
			.filter((line) -> !line.startsWith("WARNING") && !line.contains("Picked up"))
			.findFirst()
			.orElseThrow();
	}

}
