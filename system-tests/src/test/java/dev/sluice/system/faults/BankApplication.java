package dev.sluice.system.faults;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import dev.sluice.SendOptions;
import dev.sluice.StreamListener;
import dev.sluice.jdbc.Inbox;
import dev.sluice.jdbc.StreamOutbox;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The whole chain: it orders transfers through the outbox until the bank closes, forwards
 * them, and applies them to two ledgers, of which only one has an inbox.
 */
@EnableAutoConfiguration
class BankApplication {

	static final String GUARDED = "guarded";

	static final String NAIVE = "naive";

	static final String STALLED = "stalled";

	private static final Log logger = LogFactory.getLog(BankApplication.class);

	private final Set<String> toStall = ConcurrentHashMap.newKeySet();

	private final JdbcTemplate jdbc;

	private final TransactionTemplate transaction;

	private final StreamOutbox outbox;

	private final Journal journal;

	private final Random random;

	/**
	 * Creates an instance.
	 * @param stall whether each ledger's first call hangs between its commit and its ack
	 */
	BankApplication(JdbcTemplate jdbc, TransactionTemplate transaction, StreamOutbox outbox, Journal journal,
			@Value("${bank.seed}") long seed, @Value("${bank.stall}") boolean stall) {
		this.jdbc = jdbc;
		this.transaction = transaction;
		this.outbox = outbox;
		this.journal = journal;
		this.random = new Random(seed);
		this.toStall.addAll(stall ? List.of(GUARDED, NAIVE) : List.of());
	}

	@EventListener(ApplicationReadyEvent.class)
	void open() {
		new Thread(this::serve, "teller").start();
	}

	@SendTo("cleared")
	@StreamListener(stream = "ordered", group = "clearing")
	Transfer clear(Transfer transfer) {
		return transfer;
	}

	@Inbox
	@StreamListener(stream = "cleared", group = GUARDED)
	void applyOnce(Transfer transfer) {
		apply(GUARDED, transfer);
	}

	@StreamListener(stream = "cleared", group = NAIVE)
	void applyNaively(Transfer transfer) {
		this.transaction.executeWithoutResult((status) -> apply(NAIVE, transfer));
	}

	private void serve() {
		while (true) {
			try {
				this.transaction.executeWithoutResult(this::order);
			}
			catch (RuntimeException ex) {
				logger.info("A transfer may not have been ordered: " + ex);
			}
			LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
		}
	}

	private void order(TransactionStatus status) {
		if (this.jdbc.queryForList("SELECT 1 FROM bank WHERE open FOR SHARE").isEmpty()) {
			return;
		}
		int payer = this.random.nextInt(Books.ACCOUNTS);
		int payee = (payer + this.random.nextInt(1, Books.ACCOUNTS)) % Books.ACCOUNTS;
		int cents = this.random.nextInt(1, 100_000);
		long id = this.jdbc.queryForObject("INSERT INTO transfers (payer, payee, cents) VALUES (?, ?, ?) RETURNING id",
				Long.class, payer, payee, cents);
		this.outbox.send("ordered", new Transfer(id, payer, payee, cents),
				SendOptions.defaults().withKey("account-" + payer));
		if (id % 10 == 0) {
			status.setRollbackOnly();
		}
	}

	private void apply(String ledger, Transfer transfer) {
		// In the order of the accounts, or two transfers could wait for each other
		new TreeMap<>(Map.of(transfer.payer, -transfer.cents, transfer.payee, transfer.cents))
			.forEach((account, cents) -> this.jdbc.update(
					"UPDATE balances SET cents = cents + ? WHERE ledger = ? AND account = ?", cents, ledger, account));
		this.jdbc.update("INSERT INTO postings VALUES (?, ?)", ledger, transfer.id);
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {

			@Override
			public void afterCommit() {
				if (BankApplication.this.toStall.remove(ledger)) {
					BankApplication.this.journal.write(STALLED, transfer.id, ledger);
					new Semaphore(0).acquireUninterruptibly();
				}
			}

		});
	}

	record Transfer(long id, int payer, int payee, int cents) {
	}

}
