package dev.sluice.system.topology;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.sluice.SendException;
import dev.sluice.SendOptions;
import dev.sluice.StreamTemplate;
import dev.sluice.system.App;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.Logs;
import dev.sluice.system.RealServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.testbed.FaultProxy;
import dev.sluice.testbed.Loopback;

import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

import static dev.sluice.system.topology.Traffic.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** Finding the primaries, when the listed addresses fail or are not what they seem. */
class DiscoveryTests {

	@RealServerTest({ Topology.CLUSTER, Topology.SENTINEL })
	void theApplicationStartsWhileNoListedNodeAnswersAndOneIsEnoughLater(TestServer server) {
		String[] nodes = server.connectionProperties()
			.stream()
			.filter((property) -> property.contains(".nodes="))
			.findFirst()
			.orElseThrow()
			.split("=", 2);
		List<FaultProxy> proxies = Stream.of(nodes[1].split(","))
			.limit(3)
			.map((node) -> server.closeAfterTest(FaultProxy.to(Integer.parseInt(node.replaceAll(".*:", "")))))
			.toList();
		proxies.forEach(FaultProxy::refuseConnections);
		Orders orders = new Orders();
		App app = server.app(orders)
			.properties(nodes[0] + "="
					+ proxies.stream()
						.map((proxy) -> proxy.host() + ":" + proxy.port())
						.collect(Collectors.joining(",")))
			.start();
		assertSendFails(app, "cannot be reached");
		proxies.get(1).acceptConnections();
		eventually().ignoreException(SendException.class)
			.untilAsserted(() -> app.bean(StreamTemplate.class).send("orders", "1"));
		eventually().untilAsserted(() -> assertThat(orders.handled).containsExactly(1));
	}

	@RealServerTest(Topology.SENTINEL)
	void aNameThatTheSentinelsDoNotKnowIsQuoted(TestServer server, Logs logs) {
		assertNamed(server.app().properties("spring.data.redis.sentinel.master=mymaster"), logs,
				"no primary named 'mymaster'");
	}

	@RealServerTest(Topology.CLUSTER)
	void aClusterNodeThatIsTakenForASingleServerIsNamedWithItsSetting(TestServer server, Logs logs) {
		server.add("orders", "payload", "1");
		int stranger = server.callEach("DBSIZE").indexOf(0L);
		int port = Integer.parseInt((String) ((List<?>) server.callEach("CONFIG", "GET", "port").get(stranger)).get(1));
		assertNamed(server.app(new LettuceConnectionFactory(Loopback.HOST, port)), logs,
				"spring.data.redis.cluster.nodes");
	}

	@RealServerTest
	void aSingleServerThatIsTakenForAClusterSaysSo(TestServer server, Logs logs) {
		assertNamed(server.app().properties("spring.data.redis.cluster.nodes=" + Loopback.HOST + ":" + server.port()),
				logs, "cluster support disabled");
	}

	private static void assertNamed(AppBuilder builder, Logs logs, String cause) {
		assertSendFails(builder.beans(new Orders()).start(), cause);
		eventually().untilAsserted(() -> assertThat(logs.warnings()).anyMatch((line) -> line.contains(cause)));
	}

	private static void assertSendFails(App app, String cause) {
		SendOptions brief = SendOptions.defaults().withTimeout(Duration.ofMillis(300));
		eventually().untilAsserted(() -> assertThatExceptionOfType(SendException.class)
			.isThrownBy(() -> app.bean(StreamTemplate.class).send("orders", "0", brief))
			.withMessageContaining(cause));
	}

}
