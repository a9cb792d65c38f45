package com.example.depot;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import dev.sluice.Revision;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.eventstore.Aggregate;
import dev.sluice.eventstore.EventStore;
import dev.sluice.eventstore.Versioned;

import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

/** The event store, with snapshots, a hash chain, a feed and its projection. */
@Component
public class Accounts {

	private final AtomicInteger folded = new AtomicInteger();

	private final Aggregate<Account, AccountEvent> aggregate = Aggregate
		.of(Account.class, AccountEvent.class, () -> new Account(0), this::fold)
		.withSnapshotsEvery(5);

	private final EventStore store;

	private final Journal journal;

	Accounts(EventStore store, Journal journal) {
		this.store = store;
		this.journal = journal;
	}

	public long deposit(String account, long cents, String sender) {
		return this.store.execute(this.aggregate, account, (state) -> List.of(new Deposited(cents, sender))).version();
	}

	/**
	 * Also tells how many events were folded, which shows whether a snapshot was used.
	 */
	public String load(String account) {
		this.folded.set(0);
		Versioned<Account> loaded = this.store.load(this.aggregate, account);
		return "%d cents at version %d, %d folded".formatted(loaded.state().cents(), loaded.version(),
				this.folded.get());
	}

	public long verify(String account) {
		return this.store.verify(account);
	}

	public long compact(String account) {
		return this.store.compact(this.aggregate, account);
	}

	public void archive(String account, String file) throws IOException {
		this.store.close(account, this.store.version(account));
		try (OutputStream output = Files.newOutputStream(Path.of(file))) {
			this.store.exportTo(account, output);
		}
		this.store.remove(account);
	}

	public void restore(String file) throws IOException {
		try (InputStream input = Files.newInputStream(Path.of(file))) {
			this.store.reopen(this.store.importFrom(input));
		}
	}

	@StreamListener(stream = "account", group = "balances", ordering = "key", onExhausted = "hold-key")
	void project(AccountEvent event, @Header(StreamHeaders.KEY) String account,
			@Header(StreamHeaders.EVENT_VERSION) long version) {
		this.journal.record("balances", event.sender(), account + "/" + version, 0);
	}

	private Account fold(Account account, AccountEvent event) {
		this.folded.incrementAndGet();
		return new Account(account.cents() + event.cents());
	}

	sealed interface AccountEvent {

		long cents();

		String sender();

	}

	@Revision(2)
	record Deposited(long cents, String sender) implements AccountEvent {
	}

	record Account(long cents) {
	}

}
