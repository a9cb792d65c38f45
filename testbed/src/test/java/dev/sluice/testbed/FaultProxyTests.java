package dev.sluice.testbed;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

@EnabledIfSystemProperty(named = ServerBinary.PROPERTY, matches = ".+")
class FaultProxyTests {

	@AutoClose
	private final ServerProcess server = ServerProcess.start(ServerBinary.first().orElseThrow());

	@AutoClose
	private final FaultProxy proxy = FaultProxy.to(this.server.port());

	@AutoClose
	private final RespClient client = RespClient.connect(this.proxy.port());

	@Test
	void cutClosesThePresentConnectionsAlone() {
		byte[] binary = { 0, '\r', '\n', -1 };
		assertThat(this.client.callBytes("ECHO", binary)).isEqualTo(binary);
		assertThat(this.proxy.openConnections()).isOne();
		this.proxy.cutConnections();
		assertThat(this.proxy.openConnections()).isZero();
		assertThatThrownBy(() -> this.client.call("PING")).isInstanceOf(UncheckedIOException.class);
		assertThat(callAnew("PING")).isEqualTo("PONG");
	}

	@Test
	void refusalTurnsNewConnectionsAwayUntilItEnds() {
		this.client.call("PING");
		this.proxy.refuseConnections();
		assertThatThrownBy(() -> callAnew("PING")).hasCauseInstanceOf(ConnectException.class);
		assertThat(this.client.call("PING")).isEqualTo("PONG");
		this.proxy.refuseConnections(Duration.ofMillis(50));
		await().ignoreExceptions().until(() -> "PONG".equals(callAnew("PING")));
	}

	@Test
	void blackHoleDropsRequestsAndHidesTheServersClose() {
		this.client.call("PING");
		this.proxy.blackHole();
		this.client.setTimeout(Duration.ofMillis(100));
		assertThatThrownBy(() -> this.client.call("SET", "key", 1)).hasCauseInstanceOf(SocketTimeoutException.class);
		assertThat(callAnew("GET", "key")).isNull();
		this.server.kill();
		assertThatThrownBy(() -> this.client.call("PING")).hasCauseInstanceOf(SocketTimeoutException.class);
	}

	@Test
	void lostReplyLeavesTheEffectAndHappensOnce() {
		CompletableFuture<Void> lost = this.proxy.loseReplyTo("incr");
		assertThatThrownBy(() -> this.client.call("INCRBY", "key", "x")).isInstanceOf(RespException.class);
		assertThatThrownBy(() -> this.client.call("INCR", "key")).hasCauseInstanceOf(EOFException.class);
		await().until(lost::isDone);
		assertThat(callAnew("INCR", "key")).isEqualTo(2L);
	}

	@Test
	void blockingCommandLosesItsOwnReplyAndNotThoseBeforeIt() throws IOException {
		CompletableFuture<Void> lost = this.proxy.loseReplyTo("BLPOP");
		try (Socket socket = new Socket(Loopback.address(0).getAddress(), this.proxy.port())) {
			socket.setSoTimeout(60_000);
			socket.getOutputStream()
				.write("MGET a\r\nHELLO 3\r\nECHO last\r\n*3\r\n$5\r\nBLPOP\r\n$4\r\njobs\r\n$1\r\n0\r\n"
					.getBytes(StandardCharsets.UTF_8));
			await().until(() -> this.client.callString("INFO", "clients").contains("blocked_clients:1"));
			assertThat(lost).isNotDone();
			this.client.call("RPUSH", "jobs", "job");
			assertThat(socket.getInputStream()).asString(StandardCharsets.UTF_8).endsWith("last\r\n");
			assertThat(this.client.callLong("LLEN", "jobs")).isZero();
		}
	}

	@Test
	void retargetMovesNewConnectionsAlone() {
		this.client.call("SET", "name", "first");
		try (ServerProcess second = ServerProcess.start(this.server.binary())) {
			second.call("SET", "name", "second");
			this.proxy.retarget(second.port());
			assertThat(callAnew("GET", "name")).isEqualTo("second");
			assertThat(this.client.call("GET", "name")).isEqualTo("first");
		}
	}

	private Object callAnew(Object... arguments) {
		try (RespClient fresh = RespClient.connect(this.proxy.port())) {
			return fresh.call(arguments);
		}
	}

}
