package dev.sluice.test;

import java.util.List;

import dev.sluice.StreamTemplate;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

@SpringBootTest
@EmbeddedStreams
@Transactional
@Import(TransactionalTestTests.Manager.class)
class TransactionalTestTests {

	@Test
	void theTesterSaysWhyNothingHasArrived(@Autowired StreamTemplate streams, @Autowired StreamTester tester) {
		streams.send("orders", new Shop.Order("A-22", 0));
		for (ThrowingCallable look : List.<ThrowingCallable>of(tester::awaitAllHandled,
				() -> tester.awaitHandled("orders", "billing"), () -> tester.sent("orders", Shop.Order.class))) {
			assertThatExceptionOfType(AssertionError.class).isThrownBy(look)
				.withMessageContainingAll("'orders'", "Spring rolls back", "TestTransaction.flagForCommit()");
		}
		TestTransaction.flagForCommit();
		TestTransaction.end();
		tester.awaitHandled("orders", "billing");
		assertThat(tester.sent("invoices", Shop.Invoice.class)).containsExactly(new Shop.Invoice("A-22"));
	}

	/** Runs transactions on no resource. */
	static class Manager extends AbstractPlatformTransactionManager {

		@Override
		protected Object doGetTransaction() {
			return new Object();
		}

		@Override
		protected void doBegin(Object transaction, TransactionDefinition definition) {
		}

		@Override
		protected void doCommit(DefaultTransactionStatus status) {
		}

		@Override
		protected void doRollback(DefaultTransactionStatus status) {
		}

	}

}
