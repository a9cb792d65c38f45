package dev.sluice.system.producer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

import dev.sluice.EntryId;
import dev.sluice.StreamTemplate;
import dev.sluice.system.Logs;
import dev.sluice.system.ServerTest;
import dev.sluice.system.TestServer;

import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.sluice.SendException.Outcome.NOT_WRITTEN;
import static dev.sluice.system.producer.Sends.OPTIONS;
import static dev.sluice.system.producer.Sends.failure;
import static dev.sluice.system.producer.Sends.payloads;
import static dev.sluice.system.producer.Sends.template;
import static org.assertj.core.api.Assertions.assertThat;

class SendAfterCommitTests {

	private static final String AFTER_COMMIT = "sluice.producer.after-commit=true";

	private final DataSourceTransactionManager transactions = new DataSourceTransactionManager(
			new DriverManagerDataSource("jdbc:h2:mem:"));

	@ServerTest
	void heldSendsLeaveInOrderOnCommitAndNeverOnRollback(TestServer server) {
		StreamTemplate streams = template(server.app(), AFTER_COMMIT);
		List<CompletableFuture<EntryId>> async = new ArrayList<>();
		transaction((status) -> {
			assertThat(streams.send("orders", "a")).isEqualTo(EntryId.MIN);
			async.add(streams.sendAsync("orders", "b"));
			streams.sendAll("orders", List.of("c", "d"));
			streams.send("orders", "at once", OPTIONS.withAfterCommit(false));
			assertThat(payloads(server, "orders")).containsExactly("at once");
		});
		transaction((status) -> {
			streams.send("orders", "e");
			async.add(streams.sendAsync("orders", "f"));
			streams.schedule("orders", "g", Duration.ofHours(1));
			status.setRollbackOnly();
		});
		streams.send("orders", "outside");
		assertThat(payloads(server, "orders")).containsExactly("at once", "a", "b", "c", "d", "outside");
		assertThat(server.callLong("EXISTS", "{orders}:sluice:schedule")).isZero();
		assertThat(async.get(0).join()).isGreaterThan(EntryId.MIN);
		assertThat(failure(NOT_WRITTEN, async.get(1))).hasMessageContaining("rolled back");
	}

	@ServerTest
	void innerTransactionsSavepointsAndCallbacksEachDecideTheirOwnSends(TestServer server) {
		StreamTemplate streams = template(server.app(), AFTER_COMMIT);
		transaction((outer) -> {
			streams.send("orders", "outer");
			transaction(TransactionDefinition.PROPAGATION_REQUIRES_NEW, (inner) -> streams.send("orders", "inner"));
			transaction(TransactionDefinition.PROPAGATION_NESTED, (nested) -> {
				streams.send("orders", "undone");
				nested.setRollbackOnly();
			});
			transaction(TransactionDefinition.PROPAGATION_NESTED, (nested) -> streams.send("orders", "nested"));
		});
		transaction(
				(status) -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {

					@Override
					public void afterCommit() {
						streams.send("orders", "after commit");
					}

					@Override
					public void afterCompletion(int outcome) {
						streams.send("audit", "after completion");
					}

				}));
		assertThat(payloads(server, "orders")).containsExactly("inner", "outer", "nested", "after commit");
		assertThat(payloads(server, "audit")).containsExactly("after completion");
	}

	@ServerTest
	void anImmediateSendInATransactionWarnsOnceAndALateFailureIsLogged(TestServer server, Logs logs) {
		StreamTemplate streams = template(server.app());
		transaction((status) -> streams.send("orders", "meant", OPTIONS.withAfterCommit(false)));
		assertThat(logs.containing("inside a transaction")).isEmpty();
		transaction((status) -> {
			streams.send("orders", "a");
			streams.send("orders", "b");
			assertThat(payloads(server, "orders")).hasSize(3);
			streams.send("missing", "c", OPTIONS.withAfterCommit(true).withCreateStream(false));
		});
		assertThat(logs.containing("inside a transaction")).hasSize(1);
		assertThat(logs.containing("failed after their transaction")).singleElement().asString().contains("'missing'");
	}

	private void transaction(Consumer<TransactionStatus> work) {
		transaction(TransactionDefinition.PROPAGATION_REQUIRED, work);
	}

	private void transaction(int propagation, Consumer<TransactionStatus> work) {
		new TransactionTemplate(this.transactions, new DefaultTransactionDefinition(propagation))
			.executeWithoutResult(work);
	}

}
