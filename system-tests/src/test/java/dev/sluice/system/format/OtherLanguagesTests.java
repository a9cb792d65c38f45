package dev.sluice.system.format;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;

import dev.sluice.SendOptions;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.system.App;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.testbed.ServerBinary;

import org.springframework.messaging.handler.annotation.Header;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

/** Runs the shell examples of docs/other-languages.md with a real command-line client. */
class OtherLanguagesTests {

	@ServerTest
	void theExamplesDoWhatThePageSays(TestServer server) throws Exception {
		Path cli = ServerBinary.first().orElseGet(() -> abort("No redis-cli is at hand")).cli();
		List<String> examples = Pattern.compile("(?s)```sh(.*?)```")
			.matcher(Files.readString(Path.of("../docs/other-languages.md")))
			.results()
			.map((example) -> example.group(1))
			.toList();
		assertThat(examples).hasSize(4);
		Shop shop = new Shop();
		App app = server.app(shop).properties("sluice.streams.payments.partitions=8").start();

		run(cli, server, examples.get(0));
		await().atMost(Duration.ofSeconds(30))
			.untilAsserted(() -> assertThat(shop.seen).containsExactly("4711 A-22 3 null null", "4711 A-22 4 4711 acme",
					"4711 A-22 5 null null"));

		app.bean(StreamTemplate.class)
			.send("payments", new Order("4711", "A-22", 1), SendOptions.defaults().withKey("4711"));
		assertThat(run(cli, server, examples.get(1))).startsWith("8\n");
		assertThat(server.entries("payments:sluice-p7")).hasSize(2);

		run(cli, server, examples.get(2));
		await().atMost(Duration.ofSeconds(30))
			.untilAsserted(() -> assertThat(shop.seen).contains("4711 A-22 6 null null", "4711 A-22 7 null null"));

		assertThat(run(cli, server, examples.get(3))).contains("payload\n{\"customer\":\"4711\"");
		assertThat(server.pending("orders", "analytics")).isEqualTo(5);
	}

	private static String run(Path cli, TestServer server, String script) throws IOException, InterruptedException {
		ProcessBuilder shell = new ProcessBuilder("bash", "-ec",
				"redis-cli() { \"$CLI\" -e -h 127.0.0.1 -p \"$PORT\" \"$@\"; }" + script)
			.redirectErrorStream(true);
		shell.environment().put("CLI", cli.toString());
		shell.environment().put("PORT", Integer.toString(server.port()));
		Process process = shell.start();
		String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		assertThat(process.waitFor()).as(output).isZero();
		return output;
	}

	record Order(String customer, String sku, int qty) {
	}

	static class Shop {

		final Queue<String> seen = new ConcurrentLinkedQueue<>();

		@StreamListener(stream = "orders", group = "billing")
		void bill(Order order, @Header(name = StreamHeaders.KEY, required = false) String key,
				@Header(name = "tenant", required = false) String tenant) {
			this.seen.add(order.customer() + " " + order.sku() + " " + order.qty() + " " + key + " " + tenant);
		}

	}

}
