package dev.sluice.listener.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

import dev.sluice.internal.spi.Stages;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.util.ClassUtils;

/**
 * Fails a call of a {@code @Transactional} method that was marked rollback-only. Spring
 * rolls that back and returns as if nothing had happened, and tells only the transaction
 * manager's listeners.
 */
final class RollbackWatch {

	private static final ThreadLocal<@Nullable Watched> CURRENT = new ThreadLocal<>();

	private static final TransactionExecutionListener LISTENER = new TransactionExecutionListener() {

		@Override
		public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
			ended(transaction, true);
		}

		/** The method's own retries may get through in the end. */
		@Override
		public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
			ended(transaction, failure != null);
		}

	};

	/** Spring names a transaction after the method that declares it. */
	private final String transactionName;

	RollbackWatch(ListenerMethod method, BeanFactory beans) {
		this.transactionName = ClassUtils.getQualifiedMethodName(method.method(), method.targetClass());
		listenToAll(beans, LISTENER);
	}

	static void listenToAll(BeanFactory beans, TransactionExecutionListener listener) {
		for (TransactionManager manager : beans.getBeanProvider(TransactionManager.class)) {
			if (manager instanceof ConfigurableTransactionManager configurable) {
				listenTo(configurable, listener);
			}
		}
	}

	/** Replaces the list, which running transactions may be reading. */
	private static synchronized void listenTo(ConfigurableTransactionManager manager,
			TransactionExecutionListener listener) {
		List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
		if (!listeners.contains(listener)) {
			listeners.add(listener);
			manager.setTransactionExecutionListeners(listeners);
		}
	}

	private static void ended(TransactionExecution transaction, boolean rolledBack) {
		Watched call = CURRENT.get();
		if (call != null && call.transactionName.equals(transaction.getTransactionName())) {
			call.rolledBack = rolledBack;
		}
	}

	@Nullable Object around(Callable<@Nullable Object> method) throws Exception {
		Watched call = new Watched(this.transactionName);
		CURRENT.set(call);
		try {
			Object result = method.call();
			// Spring also rolls back for a future that has failed, and that has the cause
			boolean failed = result instanceof CompletableFuture<?> future && future.isCompletedExceptionally();
			if (call.rolledBack && !failed) {
				Stages.cancel((result instanceof CompletionStage<?> stage) ? stage : null);
				throw new UnexpectedRollbackException("The transaction of " + this.transactionName
						+ " was marked rollback-only, so the entry is not handled");
			}
			return result;
		}
		finally {
			CURRENT.remove();
		}
	}

	private static final class Watched {

		private final String transactionName;

		private boolean rolledBack;

		Watched(String transactionName) {
			this.transactionName = transactionName;
		}

	}

}
