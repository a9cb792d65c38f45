package dev.sluice.testbed;

import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ServerProcessTests {

	private static final String BINARIES = "dev.sluice.testbed.ServerBinary#all";

	@ParameterizedTest(allowZeroInvocations = true)
	@MethodSource(BINARIES)
	void restartKeepsWhatWasSavedAndRestartEmptyKeepsNothing(ServerBinary binary) {
		try (ServerProcess server = ServerProcess.start(binary)) {
			server.call("SET", "saved", 1);
			server.restart();
			server.call("SET", "unsaved", 2);
			server.kill();
			server.restart();
			assertThat(server.call("MGET", "saved", "unsaved")).isEqualTo(Arrays.asList("1", null));
			server.restartEmpty();
			assertThat(server.call("DBSIZE")).isEqualTo(0L);
		}
	}

	@ParameterizedTest(allowZeroInvocations = true)
	@MethodSource(BINARIES)
	void pausedServerAnswersOnlyOnceResumed(ServerBinary binary) {
		try (ServerProcess server = ServerProcess.start(binary); RespClient client = server.connect()) {
			server.pause();
			client.setTimeout(Duration.ofMillis(100));
			assertThatThrownBy(() -> client.call("PING")).hasCauseInstanceOf(SocketTimeoutException.class);
			server.resume();
			assertThat(server.call("PING")).isEqualTo("PONG");
		}
	}

	@ParameterizedTest(allowZeroInvocations = true)
	@MethodSource(BINARIES)
	void failedStartShowsTheServersComplaint(ServerBinary binary) {
		assertThatThrownBy(() -> ServerProcess.start(binary, "--no-such-option", "1"))
			.hasMessageContaining("no-such-option");
	}

	@Test
	void missingBinaryIsAFailure() {
		assertThatThrownBy(() -> ServerBinary.at(Path.of("missing-server"))).isInstanceOf(UncheckedIOException.class)
			.hasMessageContaining("missing-server");
	}

	@Test
	void namesMatchWholeVersionNumbers() {
		ServerBinary binary = new ServerBinary(Path.of("redis-server"), "Redis", "8.10.0");
		assertThat(Arrays.asList("redis", "Redis 8", "Redis 8.10", "Redis 8.10.0")).allMatch(binary::is);
		assertThat(Arrays.asList("Valkey", "Redis 8.1")).noneMatch(binary::is);
	}

}
