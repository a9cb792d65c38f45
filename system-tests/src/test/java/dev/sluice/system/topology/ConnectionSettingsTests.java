package dev.sluice.system.topology;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;

import dev.sluice.SendException;
import dev.sluice.SendOptions;
import dev.sluice.StreamTemplate;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.Logs;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.testbed.RespClient;
import dev.sluice.testbed.ServerBinary;
import dev.sluice.testbed.TlsServer;
import dev.sluice.testbed.Topologies;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;

import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientConfigurationBuilderCustomizer;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration.LettuceClientConfigurationBuilder;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;

import static dev.sluice.system.topology.Traffic.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.abort;

/** What an application sets for its own Redis client holds for Sluice's connections. */
class ConnectionSettingsTests {

	@RealServerTest({ Topology.STANDALONE, Topology.SENTINEL })
	void everythingIsKeptInTheConfiguredDatabaseAlsoAfterAReconnect(TestServer server) {
		Traffic traffic = Traffic.start(server, server.app().properties("spring.data.redis.database=3"));
		assertThat(server.callLong("CLIENT", "KILL", "TYPE", "normal")).isPositive();
		traffic.awaitProgress();
		traffic.assertNothingLostDoubledOrReordered();
		assertThat(server.callString("INFO", "keyspace")).contains("db3:").doesNotContain("db0:");
	}

	@RealServerTest
	void tlsTrustsTheSslBundleAndAWrongPasswordIsNamedButNotShown(TestServer server, Logs logs) {
		TlsServer tls = server.closeAfterTest(
				Topologies.tls(ServerBinary.find(server.name()).orElseGet(() -> abort("It needs a binary"))));
		Traffic traffic = Traffic.start(server, overTls(server, tls, TlsServer.PASSWORD));
		RespClient client = server.closeAfterTest(tls.connect());
		assertThat(client.callLong("CLIENT", "KILL", "TYPE", "normal")).isPositive();
		traffic.awaitProgress();
		traffic.assertNothingLostDoubledOrReordered();

		StreamTemplate stranger = overTls(server, tls, "wrong-password").start().bean(StreamTemplate.class);
		SendOptions brief = SendOptions.defaults().withTimeout(Duration.ofMillis(300));
		eventually().untilAsserted(() -> assertThatExceptionOfType(SendException.class)
			.isThrownBy(() -> stranger.send("orders", "x", brief))
			.withMessageContaining("WRONGPASS")
			.withMessageNotContaining("wrong-password"));
		assertThat(logs.all())
			.noneMatch((line) -> line.contains("wrong-password") || line.contains(TlsServer.PASSWORD));
	}

	@RealServerTest({ Topology.STANDALONE, Topology.CLUSTER, Topology.SENTINEL })
	void credentialsAreAskedForAtEachConnect(TestServer server) {
		server.callEach("ACL", "SETUSER", "app", "on", ">first", "~*", "+@all");
		server.<AutoCloseable>closeAfterTest(() -> server.callEach("ACL", "DELUSER", "app"));
		Vault vault = new Vault();
		Traffic traffic = Traffic.start(server, server.app(vault));
		server.callEach("ACL", "SETUSER", "app", "resetpass", ">second");
		assertThat(server.callEach("CLIENT", "KILL", "USER", "app")).anyMatch((count) -> (Long) count > 0);
		// The vault learns of the new password late
		eventually().until(() -> server.errors("WRONGPASS") > 0);
		vault.password.set("second");
		traffic.awaitProgress();
		traffic.assertNothingLostDoubledOrReordered();
	}

	private static AppBuilder overTls(TestServer server, TlsServer tls, String password) {
		return server.app()
			.autoConfigurations(SslAutoConfiguration.class)
			.properties("spring.data.redis.port=" + tls.port(), "spring.data.redis.password=" + password,
					"spring.data.redis.ssl.bundle=redis",
					"spring.ssl.bundle.pem.redis.truststore.certificate=file:" + tls.certificate());
	}

	static final class Vault implements LettuceClientConfigurationBuilderCustomizer, RedisCredentialsProviderFactory {

		final AtomicReference<String> password = new AtomicReference<>("first");

		@Override
		public void customize(LettuceClientConfigurationBuilder builder) {
			builder.redisCredentialsProviderFactory(this);
		}

		@Override
		public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration configuration) {
			return RedisCredentialsProvider.from(() -> RedisCredentials.just("app", this.password.get()));
		}

	}

}
