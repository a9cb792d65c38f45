package dev.sluice.system.producer;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import dev.sluice.EntryId;
import dev.sluice.SendException;
import dev.sluice.SendOptions;
import dev.sluice.StreamTemplate;
import dev.sluice.system.AppBuilder;
import dev.sluice.system.TestServer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** What the tests of sending share. */
final class Sends {

	static final SendOptions OPTIONS = SendOptions.defaults();

	private Sends() {
	}

	/** Starts an instance whose sends outlast the pauses of a busy machine. */
	static StreamTemplate template(AppBuilder app, String... properties) {
		return app.properties("sluice.producer.timeout=60s").properties(properties).start().bean(StreamTemplate.class);
	}

	static SendOptions once(String idempotencyKey) {
		return OPTIONS.withIdempotencyKey(idempotencyKey);
	}

	static List<String> numbers(int from, int to) {
		return IntStream.range(from, to).mapToObj(Integer::toString).toList();
	}

	static List<String> payloads(TestServer server, String key) {
		return server.entries(key).stream().map((fields) -> fields.get("payload")).toList();
	}

	static SendException failure(SendException.Outcome outcome, ThrowingCallable send) {
		return assertThatExceptionOfType(SendException.class).isThrownBy(send)
			.satisfies((ex) -> assertThat(ex.getOutcome()).as(ex.getMessage()).isEqualTo(outcome))
			.actual();
	}

	static SendException failure(SendException.Outcome outcome, CompletableFuture<EntryId> send) {
		return failure(outcome, () -> {
			throw send.handle((id, ex) -> Objects.requireNonNull(ex, "The send succeeded")).get(1, TimeUnit.MINUTES);
		});
	}

}
