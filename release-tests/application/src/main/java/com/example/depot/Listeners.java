package com.example.depot;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

import dev.sluice.Acknowledgment;
import dev.sluice.StreamHeaders;
import dev.sluice.StreamListener;
import dev.sluice.jdbc.Inbox;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.stereotype.Component;

/** A listener of each kind. Each records an item once it has succeeded with it. */
@Component
class Listeners {

	private final List<Acknowledgment> withheld = new CopyOnWriteArrayList<>();

	private final Journal journal;

	private final boolean troubled;

	Listeners(Journal journal, @Value("${depot.troubled:false}") boolean troubled) {
		this.journal = journal;
		this.troubled = troubled;
	}

	@StreamListener(stream = "orders", group = "shipping", ordering = "key", onExhausted = "hold-key",
			concurrency = "8")
	void ship(Item order, @Header(StreamHeaders.ATTEMPT) int attempt) throws InterruptedException {
		meetFate(order, attempt);
		this.journal.record("shipping", order, attempt);
	}

	@StreamListener(stream = "parcels", group = "labels", concurrency = "4")
	void label(Item parcel, @Header(StreamHeaders.ATTEMPT) int attempt) throws InterruptedException {
		meetFate(parcel, attempt);
		this.journal.record("labels", parcel, attempt);
	}

	@StreamListener(stream = "parcels", deadLettersOf = "labels", group = "alerts",
			autoStartup = "#{!${depot.troubled:false}}")
	void alert(Item parcel, @Header(StreamHeaders.ORIGIN_ATTEMPTS) int attempts) {
		this.journal.record("alerts", parcel, attempts);
	}

	@StreamListener(stream = "parcels", group = "archive")
	void archive(List<Item> parcels) {
		parcels.forEach((parcel) -> this.journal.record("archive", parcel, 0));
	}

	@StreamListener(stream = "parcels", group = "audit", ackMode = "manual")
	void audit(Item parcel, Acknowledgment acknowledgment, @Header(StreamHeaders.ATTEMPT) int attempt) {
		if (this.troubled && parcel.fate() == Fate.HANGS) {
			this.withheld.add(acknowledgment);
			return;
		}
		this.journal.record("audit", parcel, attempt);
		acknowledgment.ack();
	}

	@SendTo("charges")
	@StreamListener(stream = "invoices", group = "pricing", ordering = "key")
	Item price(Item invoice, @Header(StreamHeaders.ATTEMPT) int attempt) {
		this.journal.record("pricing", invoice, attempt);
		return invoice;
	}

	@Inbox
	@StreamListener(stream = "charges", group = "ledger")
	void debit(Item charge, @Header(StreamHeaders.ATTEMPT) int attempt) {
		this.journal.record("ledger", charge, attempt);
	}

	@Inbox(key = "n")
	@StreamListener(stream = "receipts", group = "books")
	void book(Item receipt, @Header(StreamHeaders.ATTEMPT) int attempt) {
		this.journal.record("books", receipt, attempt);
	}

	List<Acknowledgment> withheld() {
		return this.withheld;
	}

	private void meetFate(Item item, int attempt) throws InterruptedException {
		Fate fate = item.fate();
		if ((fate == Fate.FAILS_ONCE && attempt == 1) || (fate == Fate.FAILS && this.troubled)) {
			throw new IllegalStateException("Not now");
		}
		if (fate == Fate.DIES && this.troubled) {
			throw new UnsupportedOperationException("Not ever");
		}
		if (fate == Fate.HANGS && this.troubled) {
			new CountDownLatch(1).await();
		}
	}

}
