package dev.sluice.system.operations;

import java.time.Duration;
import java.util.List;

import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.testbed.FaultProxy;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

class HealthTests {

	@ServerTest
	void itIsDownOnlyWhileAListenerThatShouldRunCannotReachTheServer(TestServer server) {
		FaultProxy proxy = server.proxy();
		App app = server.app(Shop.class).through(proxy).start();
		ListenerHandle listener = app.bean(StreamListenerRegistry.class).listener("orders-billing");
		awaitHealth(app, Status.UP, "RUNNING");
		await().untilAsserted(() -> assertThat(health(app).getDetails()).containsEntry("embedded", false)
			.hasEntrySatisfying("capabilities",
					(names) -> assertThat(((List<?>) names).contains("xnack")).isEqualTo(server.has("XNACK"))));

		proxy.refuseConnections();
		proxy.cutConnections();
		awaitHealth(app, Status.DOWN, "RECOVERING", "error");
		listener.pause();
		awaitHealth(app, Status.UP, "PAUSED");
		listener.resume();
		awaitHealth(app, Status.DOWN, "RECOVERING");
		proxy.acceptConnections();
		awaitHealth(app, Status.UP, "RUNNING");

		listener.stop().join();
		server.add("orders", "payload", "one");
		awaitHealth(app, Status.UP, "STOPPED");
	}

	@ServerTest
	void aListenerThatFailedToStartIsDownUntilItIsStoppedOnPurpose(TestServer server) {
		App app = server.app(Shop.class).properties("sluice.listener.auto-startup=false").start();
		ListenerHandle listener = app.bean(StreamListenerRegistry.class).listener("orders-billing");
		awaitHealth(app, Status.UP, "STOPPED");
		server.call("HSET", "{orders}:sluice:meta", "format", "99");
		assertThatThrownBy(() -> listener.start().join()).hasMessageContaining("format 99");
		awaitHealth(app, Status.DOWN, "STOPPED", "format 99");
		listener.stop().join();
		awaitHealth(app, Status.UP, "STOPPED");
	}

	private static Health health(App app) {
		return app.context().getBean("sluiceHealthIndicator", HealthIndicator.class).health();
	}

	private static void awaitHealth(App app, Status status, String... details) {
		await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
			Health health = health(app);
			assertThat(health.getStatus()).isEqualTo(status);
			assertThat(health.getDetails().get("listeners").toString()).contains("orders-billing").contains(details);
		});
	}

}
