package dev.sluice.system.producer;

import dev.sluice.transaction.StagedTransaction;
import dev.sluice.transaction.TransactionCheck;
import dev.sluice.transaction.TransactionOutcome;

import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;

/** The check that the manual shows. */
record MarkerCheck(JdbcTemplate jdbc) implements TransactionCheck {

	@Override
	public void beforeCommit(String id) {
		this.jdbc.update("INSERT INTO sent_transaction (id, committed) VALUES (?, TRUE)", id);
	}

	@Override
	public TransactionOutcome outcome(StagedTransaction staged) {
		try {
			// Waits for a transaction that is still running, or keeps it from committing
			this.jdbc.update("INSERT INTO sent_transaction (id, committed) VALUES (?, FALSE)", staged.id());
			return TransactionOutcome.ROLLED_BACK;
		}
		catch (DuplicateKeyException ex) {
			String sql = "SELECT committed FROM sent_transaction WHERE id = ?";
			return this.jdbc.queryForObject(sql, Boolean.class, staged.id()) ? TransactionOutcome.COMMITTED
					: TransactionOutcome.ROLLED_BACK;
		}
	}

}
