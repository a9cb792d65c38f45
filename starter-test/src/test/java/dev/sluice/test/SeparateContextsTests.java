package dev.sluice.test;

import java.util.Set;
import java.util.stream.Collectors;

import dev.sluice.StreamTemplate;
import dev.sluice.embedded.EmbeddedStreamServer;
import dev.sluice.embedded.ServerProfile;
import org.junit.jupiter.api.Test;

import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.test.annotation.DirtiesContext.HierarchyMode;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class SeparateContextsTests {

	@Test
	void cachedContextsHaveServersOfTheirOwnThatEndWithThem() {
		Set<Thread> before = threads();
		TestContext first = new TestContextManager(First.class).getTestContext();
		TestContext second = new TestContextManager(Second.class).getTestContext();
		ApplicationContext one = first.getApplicationContext();
		one.getBean(StreamTemplate.class).send("notes", "one");
		first.markApplicationContextUnused();
		ApplicationContext two = second.getApplicationContext();
		assertThat(one.getBean(EmbeddedStreamServer.class).port())
			.isNotEqualTo(two.getBean(EmbeddedStreamServer.class).port());
		assertThat(two.getBean(StreamTester.class).sent("notes", String.class)).isEmpty();

		// Spring pauses a context that is not in use, and restarts it when it is
		assertThat(first.getApplicationContext()).isSameAs(one);
		one.getBean(StreamTemplate.class).send("orders", new Shop.Order("A-22", 0));
		one.getBean(StreamTester.class).awaitAllHandled();
		assertThat(one.getBean(StreamTester.class).sent("notes", String.class)).containsExactly("one");

		assertThat(threads()).hasSizeGreaterThan(before.size());
		first.markApplicationContextDirty(HierarchyMode.EXHAUSTIVE);
		second.markApplicationContextDirty(HierarchyMode.EXHAUSTIVE);
		await().untilAsserted(() -> assertThat(threads()).isSubsetOf(before));
	}

	private static Set<Thread> threads() {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> thread.getName().startsWith("sluice"))
			.collect(Collectors.toSet());
	}

	@SpringBootTest(classes = Shop.class, properties = "sluice.embedded.port=6390")
	@EmbeddedStreams
	static class First {

	}

	@SpringBootTest(classes = Shop.class, properties = "sluice.embedded.port=6390")
	@EmbeddedStreams(profile = ServerProfile.REDIS_7_2)
	static class Second {

	}

}
