package com.example.depot;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

import dev.sluice.EntryId;
import dev.sluice.SendOptions;
import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.StreamType;

import org.springframework.messaging.Message;
import org.springframework.stereotype.Component;

/**
 * A payload of each shape, sent by each way of being idempotent. Every instance has
 * groups of its own, and so reads what any has written.
 */
@Component
public class Samples {

	private static final Instant NOON = Instant.parse("2020-03-01T12:00:00.123456Z");

	private final StreamTemplate streams;

	private final Journal journal;

	Samples(StreamTemplate streams, Journal journal) {
		this.streams = streams;
		this.journal = journal;
	}

	/** Sends the edition's samples, which adds nothing if they were sent before. */
	public List<EntryId> send(String edition) {
		SendOptions options = SendOptions.defaults().withHeader("edition", edition);
		SendOptions once = options.withIdempotencyKey(edition);
		return List.of(this.streams.send("payments", new Paid(new BigDecimal("12.50"), NOON), once),
				this.streams.send("payments", new Refunded(Long.MAX_VALUE, Duration.ofMinutes(90)), once),
				this.streams.send("forms", new Form("record"), once),
				this.streams.send("forms", Map.of("shape", "map"), once),
				this.streams.send("forms", "{\"shape\":\"text\"}", once),
				this.streams.send("forms", "{\"shape\":\"bytes\"}".getBytes(StandardCharsets.UTF_8), once),
				this.streams.send("notes", "Zoë", options),
				this.streams.send("notes", new Paid(BigDecimal.ONE, NOON), options), this.streams.send("readings",
						new Reading("heat", 21.5, LocalDate.of(2020, 3, 1), List.of(1, 2)), options));
	}

	@StreamListener(stream = "payments", group = "${depot.instance}")
	void payment(Message<Payment> payment) {
		record(payment);
	}

	@StreamListener(stream = "forms", group = "${depot.instance}")
	void form(Message<Form> form) {
		record(form);
	}

	@StreamListener(stream = "notes", group = "${depot.instance}")
	void note(Message<String> note) {
		record(note);
	}

	@StreamListener(stream = "readings", group = "${depot.instance}")
	void reading(Message<Reading> reading) {
		record(reading);
	}

	private void record(Message<?> sample) {
		this.journal.record("samples", String.valueOf(sample.getHeaders().get("edition")),
				sample.getPayload().toString(), 0);
	}

	sealed interface Payment {

	}

	record Paid(BigDecimal amount, Instant at) implements Payment {
	}

	@StreamType("payment.refunded")
	record Refunded(long cents, Duration after) implements Payment {
	}

	record Form(String shape) {
	}

	record Reading(String type, double value, LocalDate day, List<Integer> sensors) {
	}

}
