package dev.sluice.system;

import java.util.List;
import java.util.Map;

import dev.sluice.testbed.FaultProxy;
import org.apache.commons.logging.LogFactory;
import org.junit.jupiter.api.BeforeEach;

import org.springframework.data.redis.core.StringRedisTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

class HarnessTests {

	@BeforeEach
	void everyTestFindsItsServerEmpty(TestServer server) {
		assertThat(server.callLong("EXISTS", "orders")).isZero();
	}

	@ServerTest(also = { Topology.CLUSTER, Topology.SENTINEL })
	void anInstanceAndRawCommandsReachTheSameServer(TestServer server) {
		StringRedisTemplate redis = server.app().start().bean(StringRedisTemplate.class);
		for (String key : List.of("orders", "payments", "shipments")) {
			redis.opsForStream().add(key, Map.of("sku", "A-22"));
			assertThat(server.entries(key).get(0)).containsExactly(entry("sku", "A-22"));
		}
	}

	@ServerTest
	void anInstanceCanConnectThroughAProxy(TestServer server) {
		FaultProxy proxy = server.proxy();
		server.app().through(proxy).start().bean(StringRedisTemplate.class).opsForValue().set("orders", "1");
		assertThat(proxy.openConnections()).isPositive();
	}

	@ServerTest
	void rawCommandsOutlastARestart(TestServer server) {
		server.add("orders", "sku", "A-22");
		server.restart();
		assertThat(server.entries("orders")).hasSize(1);
	}

	@ServerTest
	void warningsAreCaptured(Logs logs) {
		LogFactory.getLog(getClass()).info("calm");
		LogFactory.getLog(getClass()).warn("alarm");
		assertThat(logs.warnings()).containsExactly("alarm");
	}

}
