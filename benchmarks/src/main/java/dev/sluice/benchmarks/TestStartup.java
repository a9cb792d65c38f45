package dev.sluice.benchmarks;

import dev.sluice.embedded.EmbeddedStreamServer;

import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestContextManager;
import org.springframework.util.Assert;

/** The first start of a test's context in a new JVM, with one listener. */
final class TestStartup {

	private TestStartup() {
	}

	static void measure(Bench bench, boolean embedded) {
		if (!embedded) {
			System.setProperty("spring.data.redis.port", String.valueOf(bench.port));
		}
		long start = System.nanoTime();
		ApplicationContext context = new TestContextManager(AContextTest.class).getTestContext()
			.getApplicationContext();
		Bench.report("ms", (System.nanoTime() - start) / 1e6);
		Assert.state(context.getBeansOfType(EmbeddedStreamServer.class).isEmpty() != embedded,
				"The context has the wrong server");
	}

	@SpringBootTest(classes = { Bench.Application.class, SluiceConsumers.Counting.class },
			properties = "spring.main.banner-mode=off")
	static final class AContextTest {

	}

}
