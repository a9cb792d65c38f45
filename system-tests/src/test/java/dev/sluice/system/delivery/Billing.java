package dev.sluice.system.delivery;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

import dev.sluice.EntryId;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;

import org.springframework.messaging.Message;

/**
 * The group {@code billing} on {@code orders}: records each run, and does in it what a
 * test says.
 */
class Billing {

	final List<Run> started = Collections.synchronizedList(new ArrayList<>());

	final List<Run> succeeded = Collections.synchronizedList(new ArrayList<>());

	private final Behaviour behaviour;

	Billing() {
		this((run) -> {
		});
	}

	Billing(Behaviour behaviour) {
		this.behaviour = behaviour;
	}

	static Billing failing(Predicate<Run> fails) {
		return new Billing((run) -> {
			if (fails.test(run)) {
				throw new IllegalStateException("card declined");
			}
		});
	}

	static List<String> payloads(List<Run> runs) {
		return List.copyOf(runs).stream().map(Run::payload).toList();
	}

	@StreamListener(stream = "orders", group = "billing")
	void bill(Message<String> message) throws Exception {
		Run run = Run.of(message);
		this.started.add(run);
		this.behaviour.accept(run);
		this.succeeded.add(run);
	}

	List<String> started() {
		return payloads(this.started);
	}

	List<String> succeeded() {
		return payloads(this.succeeded);
	}

	List<Run> runsOf(String payload) {
		return List.copyOf(this.started).stream().filter((run) -> run.is(payload)).toList();
	}

	List<Integer> attemptsOf(String payload) {
		return runsOf(payload).stream().map(Run::attempt).toList();
	}

	interface Behaviour {

		void accept(Run run) throws Exception;

	}

	record Run(String payload, EntryId id, int attempt, String key, Integer partition, Long token, Instant at) {

		static Run of(Message<String> message) {
			var headers = message.getHeaders();
			return new Run(message.getPayload(), headers.get(StreamHeaders.ENTRY_ID, EntryId.class),
					headers.get(StreamHeaders.ATTEMPT, Integer.class), headers.get(StreamHeaders.KEY, String.class),
					headers.get(StreamHeaders.PARTITION, Integer.class),
					headers.get(StreamHeaders.FENCING_TOKEN, Long.class), Instant.now());
		}

		boolean is(String payload) {
			return this.payload.equals(payload);
		}

	}

}
