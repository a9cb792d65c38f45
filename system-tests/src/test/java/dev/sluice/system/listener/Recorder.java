package dev.sluice.system.listener;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import dev.sluice.system.TestServer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A listener bean that notes what it is given. */
class Recorder {

	private final Queue<Object> seen = new ConcurrentLinkedQueue<>();

	static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(10));
	}

	static void awaitAcknowledged(TestServer server, String stream, String group) {
		await().until(() -> server.pending(stream, group) == 0);
	}

	/** Waits for so many dead letters, and returns them. */
	static List<Map<String, String>> deadLetters(TestServer server, String stream, String group, int count) {
		return entries(server, "{" + stream + "}:sluice:dead:" + group, count);
	}

	static List<Map<String, String>> entries(TestServer server, String key, int count) {
		return await().until(() -> server.entries(key), (entries) -> entries.size() >= count);
	}

	// Not final, so that a proxy passes these on to its target
	void note(Object value) {
		this.seen.add(value);
	}

	/** Waits for so many values, and returns all that there are. */
	List<Object> seen(int count) {
		await().until(() -> this.seen.size() >= count);
		return List.copyOf(this.seen);
	}

}
