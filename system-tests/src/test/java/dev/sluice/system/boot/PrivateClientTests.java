package dev.sluice.system.boot;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.system.App;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.testbed.ServerBinary;
import dev.sluice.testbed.TlsServer;
import dev.sluice.testbed.Topologies;

import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.mockito.Mockito.mock;

/** An application whose own client is not Lettuce. */
class PrivateClientTests {

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void sluiceReachesTheConfiguredServerByItself(TestServer server) {
		assertRoundTrip(server.app());
		assertThat(server.entries("orders")).hasSize(1);
	}

	@RealServerTest
	void itTrustsTheSslBundleAndGivesThePassword(TestServer server) {
		Optional<ServerBinary> binary = ServerBinary.find(server.name());
		assumeTrue(binary.isPresent(), "TLS needs a server binary");
		TlsServer tls = server.closeAfterTest(Topologies.tls(binary.get()));
		assertRoundTrip(server.app()
			.autoConfigurations(SslAutoConfiguration.class)
			.properties("spring.data.redis.port=" + tls.port(), "spring.data.redis.password=" + TlsServer.PASSWORD,
					"spring.data.redis.ssl.bundle=redis",
					"spring.ssl.bundle.pem.redis.truststore.certificate=file:" + tls.certificate()));
		assertThat(server.closeAfterTest(tls.connect()).callLong("XLEN", "orders")).isOne();
	}

	private static void assertRoundTrip(AppBuilder builder) {
		Billing billing = new Billing();
		App app = builder.beans(billing, mock(RedisConnectionFactory.class)).start();
		assertThat(app.context().getBeansOfType(LettuceConnectionFactory.class)).isEmpty();
		app.bean(StreamTemplate.class).send("orders", "A-22");
		await().until(() -> billing.billed.equals(List.of("A-22")));
	}

	static class Billing {

		final List<String> billed = new CopyOnWriteArrayList<>();

		@StreamListener(stream = "orders", group = "billing")
		void bill(String order) {
			this.billed.add(order);
		}

	}

}
