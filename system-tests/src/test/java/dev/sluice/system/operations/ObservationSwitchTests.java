package dev.sluice.system.operations;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.sluice.StreamTemplate;
import dev.sluice.system.App;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationPredicate;

import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.micrometer.tracing.autoconfigure.MicrometerTracingAutoConfiguration;
import org.springframework.boot.micrometer.tracing.autoconfigure.NoopTracerAutoConfiguration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

class ObservationSwitchTests {

	@ServerTest
	void withMetersAloneOrAnIdleTracerNoObservationIsMade(TestServer server) {
		assertThat(observed(app(server))).isEmpty();
		assertThat(observed(app(server).autoConfigurations(NoopTracerAutoConfiguration.class,
				MicrometerTracingAutoConfiguration.class)))
			.isEmpty();
	}

	@ServerTest
	void aHandlerOfTheApplicationsOwnSwitchesThemOnUnlessThePropertySaysOtherwise(TestServer server) {
		assertThat(observed(app(server).beans(Own.class))).containsExactly("sluice.message.send",
				"sluice.message.process");
		assertThat(observed(app(server).beans(Own.class).properties("sluice.observation.enabled=false"))).isEmpty();
	}

	private static AppBuilder app(TestServer server) {
		assumeTrue(server.isEmbedded(), "The server plays no part");
		return server.app(Shop.class, SimpleMeterRegistry.class, Names.class)
			.autoConfigurations(ObservationAutoConfiguration.class, MetricsAutoConfiguration.class);
	}

	private static List<String> observed(AppBuilder builder) {
		try (App app = builder.start()) {
			app.bean(StreamTemplate.class).send("orders", "one");
			await().until(() -> app.bean(Shop.class).billed.size() == 1);
			return app.bean(Names.class).seen;
		}
	}

	/** Is asked about every observation before it is made. */
	static class Names implements ObservationPredicate {

		final List<String> seen = new CopyOnWriteArrayList<>();

		@Override
		public boolean test(String name, Observation.Context context) {
			return this.seen.add(name);
		}

	}

	static class Own implements ObservationHandler<Observation.Context> {

		@Override
		public boolean supportsContext(Observation.Context context) {
			return true;
		}

	}

}
