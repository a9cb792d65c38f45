package dev.sluice.system.events;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;

import dev.sluice.StreamType;
import dev.sluice.eventstore.Aggregate;
import dev.sluice.eventstore.EventRange;
import dev.sluice.eventstore.EventStore;
import dev.sluice.eventstore.HistoryException;
import dev.sluice.eventstore.RecordedEvent;
import dev.sluice.system.TestServer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** The aggregate of these tests. */
final class Bank {

	static final String STREAM = "account:42";

	static final String META = "{account:42}:sluice:meta";

	static final String SNAPSHOTS = "{account:42}:sluice:snapshots";

	static final Aggregate<Account, Event> ACCOUNT = Aggregate.of(Account.class, Event.class, () -> new Account(0, 0),
			Account::apply);

	private Bank() {
	}

	static EventStore store(TestServer server, String... properties) {
		return server.app().properties(properties).start().bean(EventStore.class);
	}

	/** Returns a deposit of each amount from the first to the last. */
	static List<Event> deposits(long first, long last) {
		return LongStream.rangeClosed(first, last).<Event>mapToObj(Deposited::new).toList();
	}

	static List<Event> events(EventStore store, String stream, EventRange range) {
		return store.read(stream, range, Event.class).map(RecordedEvent::payload).toList();
	}

	static Account folded(List<Event> events) {
		Account account = new Account(0, 0);
		for (Event event : events) {
			account = account.apply(event);
		}
		return account;
	}

	/**
	 * Writes an aggregate's stream anew, with the names and values of one event edited.
	 */
	static void rewrite(TestServer server, long version, Consumer<List<Object>> edit) {
		List<Object> entries = server.callList("XRANGE", STREAM, "-", "+");
		server.call("DEL", STREAM);
		for (Object entry : entries) {
			Object id = ((List<?>) entry).get(0);
			List<Object> command = new ArrayList<>((List<?>) ((List<?>) entry).get(1));
			if (id.equals("1-" + version)) {
				edit.accept(command);
			}
			command.addAll(0, List.of("XADD", STREAM, id));
			server.call(command.toArray());
		}
	}

	static void assertRefused(HistoryException.Reason reason, long version, ThrowingCallable call) {
		assertThatExceptionOfType(HistoryException.class).isThrownBy(call).satisfies((ex) -> {
			assertThat(ex.getReason()).as(ex.getMessage()).isEqualTo(reason);
			assertThat(ex.getVersion()).as(ex.getMessage()).isEqualTo(version);
		});
	}

	static void eventually(ThrowingRunnable assertion) {
		Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(60)).untilAsserted(assertion);
	}

	sealed interface Event {

	}

	record Deposited(long cents) implements Event {
	}

	@StreamType("account.withdrawn")
	record Withdrawn(long cents) implements Event {
	}

	record Audited() implements Event {
	}

	/** Its trail differs if any event is missed, repeated or out of order. */
	record Account(long balance, long trail) {

		Account apply(Event event) {
			long change = (event instanceof Deposited deposited) ? deposited.cents()
					: (event instanceof Withdrawn withdrawn) ? -withdrawn.cents() : 0;
			return new Account(this.balance + change, (this.trail * 31 + change + 1) % 1_000_000_007);
		}

	}

}
