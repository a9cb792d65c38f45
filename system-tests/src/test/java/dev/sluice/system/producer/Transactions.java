package dev.sluice.system.producer;

import java.util.List;
import java.util.function.Consumer;

import javax.sql.DataSource;

import dev.sluice.system.TestServer;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.sluice.system.producer.Transactions.afterCommit;
import static dev.sluice.system.producer.Transactions.beforeCommit;
import static dev.sluice.system.producer.Transactions.makeOverdue;
import static dev.sluice.system.producer.Transactions.stages;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** A transaction manager whose commits a test can step into. */
final class Transactions extends DataSourceTransactionManager {

	private final transient ThreadLocal<Consumer<Runnable>> commit = ThreadLocal.withInitial(() -> Runnable::run);

	Transactions() {
		this(new DriverManagerDataSource("jdbc:h2:mem:"));
	}

	Transactions(DataSource dataSource) {
		super(dataSource);
	}

	static void beforeCommit(Runnable work) {
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
			@Override
			public void beforeCommit(boolean readOnly) {
				work.run();
			}
		});
	}

	static void afterCommit(Runnable work) {
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
			@Override
			public void afterCommit() {
				work.run();
			}
		});
	}

	static List<Object> stages(TestServer server, String key) {
		return server.callList("ZRANGE", "{" + key + "}:sluice:stages", 0, -1);
	}

	/** Spares a test the twenty seconds for which a stage is left to its sender. */
	static void makeOverdue(TestServer server, String key) {
		stages(server, key).forEach((id) -> server.call("ZADD", "{" + key + "}:sluice:stages", "XX", 0, id));
	}

	void run(Consumer<TransactionStatus> work) {
		run(TransactionDefinition.PROPAGATION_REQUIRED, work);
	}

	void run(int propagation, Consumer<TransactionStatus> work) {
		new TransactionTemplate(this, new DefaultTransactionDefinition(propagation)).executeWithoutResult(work);
	}

	/** Runs a transaction whose commit in the database is left to {@code around}. */
	void run(Runnable work, Consumer<Runnable> around) {
		this.commit.set(around);
		try {
			run((status) -> work.run());
		}
		finally {
			this.commit.remove();
		}
	}

	/** Runs a transaction whose sender never learns whether it committed. */
	void leaveInDoubt(boolean commits, Runnable work) {
		assertThatExceptionOfType(TransactionSystemException.class).isThrownBy(() -> run(work, (commit) -> {
			if (commits) {
				commit.run();
			}
			else {
				new JdbcTemplate(obtainDataSource()).execute("ROLLBACK");
			}
			throw new TransactionSystemException("The connection broke");
		}));
	}

	@Override
	protected void doCommit(DefaultTransactionStatus status) {
		this.commit.get().accept(() -> super.doCommit(status));
	}

}
