package dev.sluice.system.delivery;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;
import dev.sluice.system.App;
import dev.sluice.system.TestServer;
import dev.sluice.testbed.FaultProxy;
import org.awaitility.core.ThrowingRunnable;

import static org.awaitility.Awaitility.await;

/**
 * The stream {@code orders} and its group {@code billing}, as another client sees them.
 */
record Orders(TestServer server) {

	static final String DEAD = "{orders}:sluice:dead:billing";

	static final String RETRIES = "{orders}:sluice:retries:billing";

	static final String BLOCKED = "{orders}:sluice:blocked:billing";

	static final String SHORT_LEASE = "sluice.listener.claim.lease=1s";

	static final String FAST_RETRY = "sluice.listener.retry.initial-delay=20ms";

	static void eventually(ThrowingRunnable assertion) {
		await().atMost(Duration.ofSeconds(40))
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(10))
			.untilAsserted(assertion);
	}

	static void throughout(long millis, ThrowingRunnable assertion) {
		await().during(Duration.ofMillis(millis))
			.atMost(Duration.ofMillis(millis + 10_000))
			.pollInterval(Duration.ofMillis(20))
			.untilAsserted(assertion);
	}

	/** Stands for a handler's work. */
	static void work(long millis) throws InterruptedException {
		Thread.sleep(millis);
	}

	static List<String> numbers(int count) {
		return IntStream.range(0, count).mapToObj(String::valueOf).toList();
	}

	/**
	 * Cuts an instance off for good before it is closed, which to the server is a crash.
	 */
	static void crash(App app, FaultProxy proxy) {
		proxy.refuseConnections();
		proxy.cutConnections();
		app.bean(StreamListenerRegistry.class).listeners().forEach(ListenerHandle::pause);
		app.close();
	}

	static ListenerHandle listener(App app) {
		return app.bean(StreamListenerRegistry.class).listener("orders-billing");
	}

	List<String> add(String... payloads) {
		return Stream.of(payloads).map((payload) -> this.server.add("orders", "payload", payload)).toList();
	}

	/** Adds entries whose key is the first letter of their payload. */
	List<String> addKeyed(String... payloads) {
		return Stream.of(payloads)
			.map((payload) -> this.server.add("orders", "payload", payload, "sluice-key", payload.substring(0, 1)))
			.toList();
	}

	/** Adds the payloads of {@link #numbers} in one step. */
	void addNumbers(int count) {
		this.server.call("EVAL", "for i = 0, ARGV[1] - 1 do redis.call('XADD', KEYS[1], '*', 'payload', i) end", 1,
				"orders", count);
	}

	/** Makes a consumer that reads and is never heard of again. */
	void readAs(String consumer, int count) {
		if (this.server.callList("XINFO", "GROUPS", "orders").isEmpty()) {
			this.server.call("XGROUP", "CREATE", "orders", "billing", "0");
		}
		this.server.call("XREADGROUP", "GROUP", "billing", consumer, "COUNT", count, "STREAMS", "orders", ">");
	}

	long pending() {
		return this.server.pending("orders", "billing");
	}

	String ownerOf(String id) {
		List<Object> records = this.server.callList("XPENDING", "orders", "billing", id, id, 1);
		return records.isEmpty() ? null : (String) ((List<?>) records.get(0)).get(1);
	}

	List<String> consumers() {
		return this.server.callList("XINFO", "CONSUMERS", "orders", "billing")
			.stream()
			.map((consumer) -> (String) ((List<?>) consumer).get(1))
			.toList();
	}

	List<Map<String, String>> deadLetters() {
		return this.server.entries(DEAD);
	}

	List<String> deadPayloads() {
		return deadLetters().stream().map((letter) -> letter.get("payload")).toList();
	}

	long waitingRetries() {
		return this.server.callLong("ZCARD", RETRIES);
	}

	long calls(String command) {
		Matcher calls = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
			.matcher(this.server.callString("INFO", "commandstats"));
		return calls.find() ? Long.parseLong(calls.group(1)) : 0;
	}

}
