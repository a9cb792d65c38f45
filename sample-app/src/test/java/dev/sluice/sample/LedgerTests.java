package dev.sluice.sample;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import dev.sluice.test.EmbeddedStreams;
import dev.sluice.test.StreamTester;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.web.server.LocalServerPort;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(webEnvironment = WebEnvironment.RANDOM_PORT, properties = "sample.demo=false")
@EmbeddedStreams
class LedgerTests {

	private final HttpClient http = HttpClient.newHttpClient();

	@LocalServerPort
	private int port;

	@Test
	void racingWithdrawalsNeverOverdrawAndTheProjectionFollows(@Autowired StreamTester tester) throws Exception {
		assertThat(post("deposits", 250).join().body()).isEqualTo("{\"balance\":250}");
		assertThat(post("deposits", -1).join().statusCode()).isEqualTo(400);

		List<CompletableFuture<HttpResponse<String>>> withdrawals = Stream.generate(() -> post("withdrawals", 100))
			.limit(4)
			.toList();
		assertThat(withdrawals).map((response) -> response.join().statusCode())
			.containsExactlyInAnyOrder(200, 200, 409, 409);

		tester.awaitHandled("account", "balances");
		assertThat(this.http.send(request("").build(), HttpResponse.BodyHandlers.ofString()).body())
			.isEqualTo("{\"cents\":50,\"version\":3}");
	}

	private CompletableFuture<HttpResponse<String>> post(String what, long cents) {
		return this.http.sendAsync(request("/" + what).header("Content-Type", "application/json")
			.POST(HttpRequest.BodyPublishers.ofString("{\"cents\": " + cents + "}"))
			.build(), HttpResponse.BodyHandlers.ofString());
	}

	private HttpRequest.Builder request(String path) {
		return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + this.port + "/accounts/42" + path));
	}

}
