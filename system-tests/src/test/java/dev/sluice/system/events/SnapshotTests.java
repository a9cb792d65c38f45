package dev.sluice.system.events;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

import dev.sluice.Revision;
import dev.sluice.StreamType;
import dev.sluice.eventstore.Aggregate;
import dev.sluice.eventstore.EventRange;
import dev.sluice.eventstore.EventStore;
import dev.sluice.eventstore.HistoryException.Reason;
import dev.sluice.eventstore.Upcaster;
import dev.sluice.eventstore.Versioned;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;
import dev.sluice.system.Topology;
import dev.sluice.system.events.Bank.Account;
import dev.sluice.system.events.Bank.Audited;
import dev.sluice.system.events.Bank.Deposited;
import dev.sluice.system.events.Bank.Event;
import dev.sluice.system.events.Bank.Withdrawn;

import static dev.sluice.system.events.Bank.ACCOUNT;
import static dev.sluice.system.events.Bank.META;
import static dev.sluice.system.events.Bank.SNAPSHOTS;
import static dev.sluice.system.events.Bank.STREAM;
import static dev.sluice.system.events.Bank.assertRefused;
import static dev.sluice.system.events.Bank.deposits;
import static dev.sluice.system.events.Bank.events;
import static dev.sluice.system.events.Bank.folded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class SnapshotTests {

	private static final Aggregate<Revised, Event> REVISED = Aggregate
		.of(Revised.class, Event.class, () -> new Revised(0, 0), (state, event) -> new Revised(state.balance() + 1, 0))
		.withSnapshotsEvery(10);

	private static final Aggregate<Widened, Event> WIDENED = Aggregate
		.of(Widened.class, Event.class, () -> new Widened(0, 0, "EUR"), (state, event) -> state)
		.withSnapshotsEvery(10);

	private final AtomicInteger folds = new AtomicInteger();

	private final Aggregate<Account, Event> counted = Aggregate.of(Account.class, Event.class, ACCOUNT::initial,
			(state, event) -> {
				this.folds.incrementAndGet();
				return state.apply(event);
			});

	@ServerTest(also = Topology.CLUSTER)
	void aSnapshotAndItsTailEqualAFullReplayWhateverHappened(TestServer server, Logs logs) {
		EventStore store = Bank.store(server, "sluice.event-store.hash-chains=account");
		for (int seed = 0; seed < 6; seed++) {
			Random random = new Random(seed);
			String stream = "account:" + seed;
			List<Event> model = new ArrayList<>();
			long compacted = 0;
			for (int step = 0; step < 30; step++) {
				Aggregate<Account, Event> account = ACCOUNT.withSnapshotsEvery(1 + random.nextInt(8));
				List<Event> more = random.ints(random.nextInt(5), -50, 50)
					.<Event>mapToObj((n) -> (n > 5) ? new Deposited(n) : (n < -5) ? new Withdrawn(-n) : new Audited())
					.toList();
				switch (random.nextInt(12)) {
					case 0 -> server.call("DEL", "{" + stream + "}:sluice:snapshots");
					case 1 -> compacted = store.compact(account, stream);
					case 2, 3, 4, 5 -> {
						store.append(stream, model.size(), more);
						model.addAll(more);
					}
					default -> {
						model.addAll(more);
						assertThat(store.execute(account, stream, (state) -> more).state()).isEqualTo(folded(model));
					}
				}
				int past = random.nextInt((int) compacted, model.size() + 1);
				assertThat(store.load(account, stream)).as("seed %d, step %d", seed, step)
					.extracting(Versioned::state, Versioned::version)
					.containsExactly(folded(model), (long) model.size());
				assertThat(store.loadUpTo(account, stream, past).state()).as("seed %d, step %d", seed, step)
					.isEqualTo(folded(model.subList(0, past)));
			}
			assertThat(store.verify(stream)).isEqualTo(model.size() - compacted);
		}
		assertThat(logs.warnings()).isEmpty();
	}

	@ServerTest
	void aSnapshotSavesTheReplayUnlessItCannotBeTrusted(TestServer server) {
		EventStore store = Bank.store(server);
		store.append(STREAM, 0, deposits(1, 12));
		assertLoads(store, deposits(1, 12), 12);
		store.append(STREAM, 12, deposits(13, 15));
		assertLoads(store, deposits(1, 15), 3);

		String good = server.callString("HGET", SNAPSHOTS, "Account");
		for (String bad : List.of("", "rubbish", "{\"version\":12}", good.replace("\"balance\":78", "\"balance\":79"),
				good.substring(0, good.length() - 3))) {
			server.call("HSET", SNAPSHOTS, "Account", bad);
			assertLoads(store, deposits(1, 15), 15);
			assertLoads(store, deposits(1, 15), 0);
		}
		assertThat(store.load(REVISED, STREAM).state().balance()).isEqualTo(15);
		assertLoads(store, deposits(1, 15), 15);
		assertThat(store.load(WIDENED, STREAM).state().currency()).isEqualTo("EUR");

		// The snapshot is of another history, first a longer one and then one as long
		server.call("DEL", STREAM, META);
		server.call("HSET", SNAPSHOTS, "Account", good);
		store.append(STREAM, 0, deposits(101, 105));
		assertLoads(store, deposits(101, 105), 5);
		store.append(STREAM, 5, deposits(106, 112));
		assertLoads(store, deposits(101, 112), 12);
		server.call("SET", SNAPSHOTS, "no hash");
		assertLoads(store, deposits(101, 112), 12);
	}

	@ServerTest
	void aStateThatJsonWouldChangeIsNeitherCachedNorCompacted(TestServer server, Logs logs) {
		EventStore store = Bank.store(server);
		Aggregate<Hidden, Event> hidden = Aggregate.of(Hidden.class, Event.class, Hidden::new, Hidden::count)
			.withSnapshotsEvery(1);
		store.append(STREAM, 0, deposits(1, 3));
		assertThat(store.load(hidden, STREAM).state().events).isEqualTo(3);
		assertThat(store.load(hidden, STREAM).state().events).isEqualTo(3);
		assertThat(logs.warnings()).singleElement().asString().contains("no snapshot", "Hidden");
		assertThatThrownBy(() -> store.compact(hidden, STREAM)).hasMessageContaining("equal to itself");
		assertThat(server.entries(STREAM)).hasSize(3);
	}

	@ServerTest
	void twoFoldsIntoTheSameJdkClassNeverShareAState(TestServer server, Logs logs) {
		EventStore store = Bank.store(server);
		var count = Aggregate.of(Long.class, Deposited.class, () -> 0L, (state, event) -> state + 1);
		var sum = Aggregate.of(Long.class, Deposited.class, () -> 0L, (state, event) -> state + event.cents());
		store.append(STREAM, 0, deposits(1, 3));
		assertThat(store.load(count.withSnapshotsEvery(1), STREAM).state()).isEqualTo(3);
		assertThat(store.load(sum.withSnapshotsEvery(1), STREAM).state()).isEqualTo(6);
		assertThat(logs.warnings()).singleElement().asString().contains("no snapshot", "in a record");
		assertThatThrownBy(() -> store.compact(count, STREAM)).hasMessageContaining("in a record");
		assertThat(server.entries(STREAM)).hasSize(3);
	}

	@ServerTest
	void theStateOfACompactionIsTheTruthAndIsNeverDiscarded(TestServer server) {
		EventStore store = Bank.store(server);
		assertThat(store.compact(ACCOUNT, STREAM)).isZero();
		store.append(STREAM, 0, deposits(1, 12));
		assertThat(store.compact(ACCOUNT, STREAM)).isEqualTo(12);
		assertThat(store.compact(ACCOUNT, STREAM)).isEqualTo(12);
		assertThat(server.entries(STREAM)).isEmpty();
		store.append(STREAM, 12, deposits(13, 14));

		assertLoads(store, deposits(1, 14), 2);
		assertThat(events(store, STREAM, EventRange.all().from(13))).isEqualTo(deposits(13, 14));
		assertRefused(Reason.COMPACTED, 12, () -> events(store, STREAM, EventRange.all()));
		assertRefused(Reason.COMPACTED, 12, () -> store.loadUpTo(ACCOUNT, STREAM, 11));
		assertRefused(Reason.COMPACTED, 12, () -> store.loadAsOf(ACCOUNT, STREAM, Instant.EPOCH));
		assertThatThrownBy(() -> store.load(REVISED, STREAM)).hasMessageContainingAll("compacted", "Upcaster");
		assertThatThrownBy(() -> store.load(WIDENED, STREAM)).hasMessageContainingAll("compacted", "@Revision");
		assertThat(store
			.load(Aggregate.of(Renamed.class, Event.class, () -> new Renamed(0, 0), (state, event) -> state), STREAM)
			.state()
			.balance()).isEqualTo(78);
		EventStore upgraded = server.app(Upcaster.of("Account", 1, (json) -> json.put("balance", 1000)))
			.start()
			.bean(EventStore.class);
		assertThat(upgraded.load(REVISED, STREAM).state().balance()).isEqualTo(1002);

		server.call("HSET", META, "base",
				server.callString("HGET", META, "base").replace("\"balance\":78", "\"balance\":7"));
		assertRefused(Reason.DAMAGED, 12, () -> store.load(ACCOUNT, STREAM));
		assertRefused(Reason.DAMAGED, 12, () -> store.verify(STREAM));
	}

	@ServerTest
	void aLoadThatACompactionOvertakesStartsAgainFromItsState(TestServer server) {
		EventStore store = Bank.store(server);
		store.append(STREAM, 0, deposits(1, 1001));
		AtomicBoolean compacted = new AtomicBoolean();
		Aggregate<Account, Event> slow = Aggregate.of(Account.class, Event.class, ACCOUNT::initial, (state, event) -> {
			if (!compacted.getAndSet(true)) {
				store.compact(ACCOUNT, STREAM);
			}
			return state.apply(event);
		});
		assertThat(store.load(slow, STREAM).state()).isEqualTo(folded(deposits(1, 1001)));
	}

	private void assertLoads(EventStore store, List<Event> history, int replayed) {
		this.folds.set(0);
		assertThat(store.load(this.counted.withSnapshotsEvery(10), STREAM).state()).isEqualTo(folded(history));
		assertThat(this.folds).hasValue(replayed);
	}

	@StreamType("Account")
	@Revision(2)
	record Revised(long balance, long trail) {
	}

	@StreamType(aliases = "Account")
	record Renamed(long balance, long trail) {
	}

	/** Has gained a property, and its author forgot the revision. */
	@StreamType("Account")
	record Widened(long balance, long trail, String currency) {
	}

	static final class Hidden {

		private int events;

		Hidden count(Event event) {
			this.events++;
			return this;
		}

	}

}
