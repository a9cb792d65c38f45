package dev.sluice.embedded;

import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class LifecycleTests extends ServerTestSupport {

	@Test
	void twoServersHaveSeparatePortsDataAndClocks() {
		this.client.call("SET k v EX 3600");
		try (EmbeddedStreamServer other = EmbeddedStreamServer.builder().build().start();
				TestClient second = new TestClient(other)) {
			assertThat(other.port()).isNotEqualTo(this.server.port());
			assertThat(second.call("EXISTS k")).isEqualTo(":0");
			other.advanceTime(Duration.ofDays(1));
		}
		assertThat(this.client.call("GET k")).isEqualTo("v");
	}

	@Test
	void aTakenPortIsNamedAndLeavesNoThread() {
		Set<Thread> before = serverThreads();
		assertThatIllegalStateException()
			.isThrownBy(() -> EmbeddedStreamServer.builder().port(this.server.port()).build().start())
			.withMessageContaining("port " + this.server.port());
		assertThat(serverThreads()).isEqualTo(before);
	}

	@Test
	void closingEndsTheThreadAndTheConnections() {
		assertThat(eval("return 1")).isEqualTo(":1");
		assertThat(serverThreads()).hasSize(1);
		this.server.close();
		assertThat(serverThreads()).isEmpty();
		assertThat(this.client.read()).isEqualTo(Resp.CLOSED);
		assertThatIllegalStateException().isThrownBy(this.server::reset).withMessageContaining("not running");
	}

	@Test
	void aClosedServerStartsAgainEmptyOnItsPort() {
		int port = this.server.port();
		this.client.call("SET k v");
		this.server.close();
		try (TestClient again = new TestClient(this.server.start())) {
			assertThat(this.server.port()).isEqualTo(port);
			assertThat(again.call("DBSIZE")).isEqualTo(":0");
		}
	}

	@Test
	void itListensOnLoopbackByDefault() throws IOException {
		assertThat(InetAddress.getByName(this.server.host()).isLoopbackAddress()).isTrue();
	}

	@Test
	void aPasswordIsRequiredOnceItIsSet() {
		try (EmbeddedStreamServer guarded = EmbeddedStreamServer.builder().password("secret").build().start();
				TestClient guest = new TestClient(guarded)) {
			assertThat(guest.call("GET k")).startsWith("-NOAUTH");
			assertThat(guest.call("HELLO 3")).startsWith("-NOAUTH");
			assertThat(guest.call("AUTH wrong")).startsWith("-WRONGPASS");
			assertThat(guest.call("AUTH other secret")).startsWith("-WRONGPASS");
			assertThat(guest.call("HELLO 3 AUTH default secret")).startsWith("%[server, redis, version, 8.10.0");
			assertThat(guest.call("GET k")).isEqualTo("nil");
			assertThat(guest.call("RESET")).isEqualTo("+RESET");
			assertThat(guest.call("GET k")).startsWith("-NOAUTH");
			guest.write("*11\r\n");
			assertThat(guest.read()).hasToString("-ERR Protocol error: unauthenticated multibulk length");
		}
	}

	@Test
	void theStandaloneServerTakesItsOptionsInEitherForm() throws IOException {
		try (EmbeddedStreamServer standalone = StandaloneServer
			.configure("--port", "0", "--profile=valkey-9", "--max-memory", "64MB", "--password=a=b")
			.start(); TestClient user = new TestClient(standalone)) {
			assertThat(user.call("AUTH a=b")).isEqualTo("+OK");
			assertThat(user.call("INFO")).contains("valkey_version:9.1.0", "maxmemory:67108864");
		}
		assertThatIllegalArgumentException().isThrownBy(() -> StandaloneServer.configure("--profile", "redis-5"))
			.withMessage("'redis-5' is not a valid value for --profile");
	}

	private static Set<Thread> serverThreads() {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> thread.getName().startsWith("sluice-embedded"))
			.collect(Collectors.toSet());
	}

}
