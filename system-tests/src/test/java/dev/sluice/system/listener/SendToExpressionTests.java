package dev.sluice.system.listener;

import java.util.List;
import java.util.Map;

import dev.sluice.SendOptions;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import reactor.core.publisher.Mono;

import org.springframework.messaging.handler.annotation.SendTo;

import static dev.sluice.system.listener.Recorder.await;
import static dev.sluice.system.listener.Recorder.awaitAcknowledged;
import static dev.sluice.system.listener.Recorder.deadLetters;
import static dev.sluice.system.listener.Recorder.entries;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

class SendToExpressionTests {

	@ServerTest(also = Topology.CLUSTER)
	void eachEntryChoosesItsStreamFromTheRequestTheSourceOrTheResult(TestServer server) {
		StreamTemplate streams = start(server, "sluice.streams[to-us].partitions=2");
		streams.send("replies", "a", SendOptions.defaults().withHeader("reply-to", "one"));
		streams.send("replies", "b", SendOptions.defaults().withHeader("reply-to", "two"));
		streams.send("requests", new Parcel("eu"), SendOptions.defaults().withKey("k"));
		streams.sendAll("results", List.of(new Parcel("eu"), new Parcel("us"), new Parcel("none")));
		streams.send("beans", "x");

		assertThat(entries(server, "one", 1).get(0)).containsEntry("payload", "a");
		assertThat(entries(server, "two", 1).get(0)).containsEntry("payload", "b");
		assertThat(entries(server, "requests.k.eu", 2)).hasSize(2);
		assertThat(entries(server, "to-eu", 1)).hasSize(1);
		await().until(() -> server.entries("to-us:sluice-p0").size() + server.entries("to-us:sluice-p1").size() == 1);
		assertThat(entries(server, "x, y", 1)).hasSize(1);
		awaitAcknowledged(server, "results", "g");
		assertThat(server.entries("{results}:sluice:dead:g")).isEmpty();
	}

	@ServerTest
	void textFromAnEntryIsANameAndNeverAnExpression(TestServer server) {
		StreamTemplate streams = start(server);
		for (String name : List.of("!{1 + 1}", "#{1 + 1}", "${prefix}", "T(java.lang.Math).abs(2)")) {
			streams.send("replies", "a", SendOptions.defaults().withHeader("reply-to", name));
			assertThat(entries(server, name, 1)).hasSize(1);
		}
	}

	@ServerTest
	void anEntryThatGivesNoUsableNameIsADeadLetterAtOnce(TestServer server) {
		StreamTemplate streams = start(server);
		server.call("SET", "taken", "x");
		streams.send("replies", "no header");
		List<String> names = List.of(" ", "{replies}:sluice:dead:g", "a:sluice-p0", "a}", "a\nb", "x".repeat(1001),
				"taken");
		names.forEach((name) -> streams.send("replies", "a", SendOptions.defaults().withHeader("reply-to", name)));
		streams.send("requests", new Parcel("eu"));

		assertThat(deadLetters(server, "replies", "g", 1 + names.size())).allSatisfy((letter) -> {
			assertThat(letter).containsEntry("sluice-origin-attempts", "1");
			assertThat(letter.get("sluice-cause")).contains("@SendTo(\"!{source.headers['reply-to']}\") gave");
		});
		assertThat(deadLetters(server, "requests", "g", 1).get(0).get("sluice-cause"))
			.contains("null for request.key()");
	}

	@ServerTest
	void anExpressionThatCouldNeverWorkStopsStartUp(TestServer server) {
		Map.of("!{result", "cannot be parsed", "!{result +}", "cannot be parsed", "!{}", "cannot be parsed",
				"to-!{payload.region}", "unknown name 'payload'", "!{@nobody.route(result)}", "bean 'nobody'")
			.forEach((expression, fault) -> assertThatException()
				.isThrownBy(server.app(new Configured()).properties("expression=" + expression)::start)
				.withStackTraceContaining(fault)
				.withStackTraceContaining("Configured.on(String) has @SendTo"));
	}

	private static StreamTemplate start(TestServer server, String... properties) {
		return server.app(new Routes())
			.initializer((context) -> context.registerBean("joiner", Joiner.class, Joiner::new))
			.properties("prefix=to")
			.properties(properties)
			.start()
			.bean(StreamTemplate.class);
	}

	record Parcel(String region) {
	}

	public static class Joiner {

		public String join(String first, String second) {
			return first + second;
		}

	}

	static class Routes {

		@SendTo("!{source.headers['reply-to']}")
		@StreamListener(stream = "replies", group = "g")
		String reply(String text) {
			return text;
		}

		@SendTo("!{request.topic()}.!{request.key()}.!{request.value().region}")
		@StreamListener(stream = "requests", group = "g")
		List<Parcel> twice(Parcel parcel) {
			return List.of(parcel, parcel);
		}

		@SendTo("${prefix}-!{result.region}")
		@StreamListener(stream = "results", group = "g")
		Mono<Parcel> later(Parcel parcel) {
			return Mono.just(parcel).filter((found) -> !found.region().equals("none"));
		}

		@SendTo("!{@joiner.join(result, ', y')}")
		@StreamListener(stream = "beans", group = "g")
		String byBean(String text) {
			return text;
		}

	}

	static class Configured {

		@SendTo("${expression}")
		@StreamListener(stream = "in", group = "g")
		String on(String text) {
			return text;
		}

	}

}
