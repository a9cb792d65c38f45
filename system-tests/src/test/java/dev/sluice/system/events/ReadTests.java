package dev.sluice.system.events;

import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

import dev.sluice.eventstore.EventRange;
import dev.sluice.eventstore.EventStore;
import dev.sluice.eventstore.HistoryException.Reason;
import dev.sluice.eventstore.RecordedEvent;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.events.Bank.Event;

import static dev.sluice.system.events.Bank.ACCOUNT;
import static dev.sluice.system.events.Bank.META;
import static dev.sluice.system.events.Bank.STREAM;
import static dev.sluice.system.events.Bank.assertRefused;
import static dev.sluice.system.events.Bank.deposits;
import static dev.sluice.system.events.Bank.events;
import static dev.sluice.system.events.Bank.folded;
import static org.assertj.core.api.Assertions.assertThat;

class ReadTests {

	@ServerTest
	void readingIsLazyAndPagedByCountAndByBytes(TestServer server) {
		EventStore store = Bank.store(server);
		Stream<RecordedEvent<Event>> notYetAsked = store.read(STREAM, EventRange.all(), Event.class);
		store.append(STREAM, 0, deposits(1, 1100));
		Iterator<RecordedEvent<Event>> reading = notYetAsked.iterator();
		assertThat(reading.next().version()).isOne();
		store.append(STREAM, 1100, deposits(1101, 1101));
		assertThat(reading).toIterable().extracting(RecordedEvent::payload).isEqualTo(deposits(2, 1100));
		assertThat(events(store, STREAM, EventRange.all().from(999).upTo(1002))).isEqualTo(deposits(999, 1002));
		assertThat(events(store, STREAM, EventRange.all().from(Long.MAX_VALUE))).isEmpty();
		assertThat(events(store, "account:none", EventRange.all())).isEmpty();

		// An event that is deleted after the first was read is missed, so it had not been
		// fetched
		store.append("blob:1", 0, Collections.nCopies(3, "x".repeat(600_000)));
		Iterator<RecordedEvent<String>> large = store.read("blob:1", EventRange.all(), String.class).iterator();
		assertThat(large.next().payload()).hasSize(600_000);
		server.call("XDEL", "blob:1", "1-3");
		assertThat(large.next().version()).isEqualTo(2);
		assertRefused(Reason.DAMAGED, 3, large::next);
	}

	@ServerTest
	void thePastIsReadByVersionOrByATimeThatNeverDecreases(TestServer server) {
		EventStore store = Bank.store(server);
		store.append(STREAM, 0, deposits(1, 2));
		Instant first = store.read(STREAM, EventRange.all(), Event.class).findFirst().orElseThrow().time();
		// As if the last append had been on a primary whose clock was ahead
		Instant later = first.plusSeconds(3600);
		server.call("HSET", META, "time", later.toEpochMilli());
		store.append(STREAM, 2, deposits(3, 3));
		store.append(STREAM, 3, deposits(4, 4));

		assertThat(store.read(STREAM, EventRange.all(), Event.class).map(RecordedEvent::time)).containsExactly(first,
				first, later, later);
		assertThat(events(store, STREAM, EventRange.all().asOf(first))).isEqualTo(deposits(1, 2));
		assertThat(events(store, STREAM, EventRange.all().asOf(first.minusNanos(1)))).isEmpty();
		for (var account : List.of(ACCOUNT, ACCOUNT.withSnapshotsEvery(1))) {
			assertThat(store.load(account, STREAM).version()).isEqualTo(4);
			assertThat(store.loadAsOf(account, STREAM, later.minusMillis(1)).state()).isEqualTo(folded(deposits(1, 2)));
			assertThat(store.loadUpTo(account, STREAM, 3).state()).isEqualTo(folded(deposits(1, 3)));
			assertThat(store.loadUpTo(account, STREAM, 0).state()).isEqualTo(folded(List.of()));
			assertThat(store.loadUpTo(account, STREAM, 99).version()).isEqualTo(4);
		}
	}

}
