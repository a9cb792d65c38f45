package dev.sluice.embedded;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** A fresh server, and a client of it, for each test. */
abstract class ServerTestSupport {

	@AutoClose
	final EmbeddedStreamServer server = EmbeddedStreamServer.builder().build().start();

	@AutoClose
	final TestClient client = new TestClient(this.server);

	/** Sends a command from a new client, and returns once the server has it waiting. */
	TestClient blockedOn(String command) {
		long before = info("blocked_clients");
		TestClient blocked = new TestClient(this.server);
		blocked.send(command);
		eventually().until(() -> info("blocked_clients") > before);
		return blocked;
	}

	long info(String field) {
		Matcher matcher = Pattern.compile("\n" + field + ":(\\d+)").matcher(this.client.call("INFO"));
		assertThat(matcher.find()).as(field).isTrue();
		return Long.parseLong(matcher.group(1));
	}

	String eval(String script, String... arguments) {
		List<String> words = new ArrayList<>(List.of("EVAL", script, "0"));
		words.addAll(List.of(arguments));
		return this.client.call(words.toArray(String[]::new));
	}

	static ConditionFactory eventually() {
		return await().pollInSameThread()
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(5))
			.atMost(Duration.ofSeconds(60));
	}

}
