package dev.sluice.system.listener;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import dev.sluice.StreamListener;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.validation.annotation.Validated;

import static dev.sluice.system.listener.Recorder.deadLetters;
import static org.assertj.core.api.Assertions.assertThat;

class MethodValidationTests {

	@ServerTest
	void refusedArgumentsAreADeadLetterAtOnceAndOtherViolationsAreRetried(TestServer server, Logs logs) {
		run(server, logs, false);
	}

	@ServerTest
	void soTheyAreWhereSpringAdaptsTheViolations(TestServer server, Logs logs) {
		run(server, logs, true);
	}

	private void run(TestServer server, Logs logs, boolean adapt) {
		Stream.of("sized", "async", "quoting", "deeper", "result")
			.forEach((stream) -> server.add(stream, "payload", "SECRET"));
		Stream.of("a", "SECRET", "b").forEach((payload) -> server.add("batch", "payload", payload));
		server.add("header", "payload", "a", "region", "SECRET");
		server.add("nested", "payload", "{\"prices\":{\"SECRET\":-1}}");
		Checked checked = server.app(Checked.class, Deeper.class, Asynchronous.class)
			.autoConfigurations(ValidationAutoConfiguration.class)
			.properties("sluice.listener.retry.max-attempts=2", "sluice.listener.retry.initial-delay=0s",
					"spring.validation.method.adapt-constraint-violations=" + adapt)
			.start()
			.bean(Checked.class);

		Map.of("sized", "'code' size must be between 0 and 3", "async", "'code' size", "quoting", "'code' breaks @Size",
				"batch", "'codes[0]' size", "header", "'region' size", "nested", "'prices[]' must be greater than 0")
			.forEach((stream, fault) -> {
				Map<String, String> letter = deadLetters(server, stream, "g", 1).get(0);
				assertThat(letter).as(stream).containsEntry("sluice-origin-attempts", "1");
				assertThat(letter.get("sluice-cause")).contains(fault);
				assertThat(letter.get("sluice-cause") + letter.get("sluice-stack-trace")).doesNotContain("SECRET");
			});
		assertThat(checked.seen(2)).containsExactly("a", "b");
		for (String stream : List.of("deeper", "result")) {
			assertThat(deadLetters(server, stream, "g", 1).get(0)).containsEntry("sluice-origin-attempts", "2");
		}
		assertThat(logs.containing("SECRET")).isEmpty();
	}

	record Prices(Map<String, @Positive Integer> prices) {
	}

	@EnableAsync
	@Configuration(proxyBeanMethods = false)
	static class Asynchronous {

	}

	@Validated
	static class Deeper {

		public void deeper(@Size(max = 3) String code) {
		}

	}

	@Validated
	static class Checked extends Recorder {

		@Autowired
		private Deeper service;

		@StreamListener(stream = "sized", group = "g")
		public void sized(@Size(max = 3) String code) {
		}

		@Async
		@StreamListener(stream = "async", group = "g")
		public CompletableFuture<Void> async(@Size(max = 3) String code) {
			return CompletableFuture.completedFuture(null);
		}

		@StreamListener(stream = "quoting", group = "g")
		public void quoting(@Size(max = 3, message = "${validatedValue} is too long") String code) {
		}

		@StreamListener(stream = "batch", group = "g")
		public void batch(List<@Size(max = 3) String> codes) {
			codes.forEach(this::note);
		}

		@StreamListener(stream = "header", group = "g")
		public void header(String code, @Header @Size(max = 3) String region) {
		}

		@StreamListener(stream = "nested", group = "g")
		public void nested(@Valid Prices prices) {
		}

		@StreamListener(stream = "deeper", group = "g")
		public void deeper(String code) {
			this.service.deeper(code);
		}

		@StreamListener(stream = "result", group = "g")
		public @Size(max = 3) String result(String code) {
			return code;
		}

	}

}
