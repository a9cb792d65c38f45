package dev.sluice.internal.producer;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The sends of one transaction, which leave when it has committed. The transaction's
 * thread owns its state.
 */
final class HeldSends implements TransactionSynchronization {

	private static final int MAX_ENTRIES = 100_000;

	private static final long MAX_BYTES = 256L << 20;

	private static final Log logger = LogFactory.getLog(HeldSends.class);

	private final Producer producer;

	private final List<PendingSend> sends = new ArrayList<>();

	/** How many sends were held when each savepoint was set. */
	private final Map<Object, Integer> savepoints = new HashMap<>();

	private long bytes;

	private HeldSends(Producer producer) {
		this.producer = producer;
	}

	/** Returns whether this thread is in a transaction whose end can be waited for. */
	static boolean inTransaction() {
		return TransactionSynchronizationManager.isActualTransactionActive()
				&& TransactionSynchronizationManager.isSynchronizationActive();
	}

	/** Returns those of the current transaction. */
	static HeldSends current(Producer producer) {
		// Unlike a bound resource, a synchronization is suspended with its transaction
		for (TransactionSynchronization registered : TransactionSynchronizationManager.getSynchronizations()) {
			if (registered instanceof HeldSends held && held.producer.equals(producer)) {
				return held;
			}
		}
		HeldSends held = new HeldSends(producer);
		TransactionSynchronizationManager.registerSynchronization(held);
		return held;
	}

	/** Holds a send, or fails it if the transaction holds too much. */
	boolean add(PendingSend send) {
		if (this.sends.size() >= MAX_ENTRIES || this.bytes + send.size() > MAX_BYTES) {
			drop(List.of(send), "a transaction can hold at most " + MAX_ENTRIES + " sends and " + (MAX_BYTES >> 20)
					+ " MB; use the outbox");
			return false;
		}
		this.bytes += send.size();
		return this.sends.add(send);
	}

	/** First, so that what later callbacks send comes after what the transaction sent. */
	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	@Override
	public void savepoint(Object savepoint) {
		this.savepoints.put(savepoint, this.sends.size());
	}

	@Override
	public void savepointRollback(Object savepoint) {
		// A savepoint that is not known was set before the first send
		int kept = Math.min(this.savepoints.getOrDefault(savepoint, 0), this.sends.size());
		List<PendingSend> undone = this.sends.subList(kept, this.sends.size());
		this.bytes -= undone.stream().mapToLong(PendingSend::size).sum();
		drop(List.copyOf(undone), "its transaction was rolled back to a savepoint");
		undone.clear();
	}

	/** Not afterCommit, which misses sends that other afterCommit callbacks make. */
	@Override
	public void afterCompletion(int status) {
		if (status == STATUS_COMMITTED) {
			release();
		}
		else if (status == STATUS_ROLLED_BACK) {
			drop(this.sends, "its transaction was rolled back");
		}
		else {
			logger.error(
					this.sends.size() + " held sends are dropped: it is unknown whether their transaction committed");
			drop(this.sends, "it is unknown whether its transaction committed");
		}
	}

	private void release() {
		SendPipeline.Batch batch = this.producer.pipeline().batch();
		this.sends.forEach(batch::add);
		batch.flush();
		// Blocking sends have returned already, so only the log can tell of their failure
		List<Throwable> failures = this.sends.stream()
			.filter((send) -> send.caller() != PendingSend.Caller.ASYNC)
			.flatMap((send) -> send.future().handle((id, failure) -> Stream.ofNullable(failure)).join())
			.toList();
		if (!failures.isEmpty()) {
			logger.error(failures.size() + " sends failed after their transaction had committed. "
					+ "StreamOutbox does not lose them.", failures.get(0));
		}
	}

	private void drop(List<PendingSend> dropped, String reason) {
		dropped.forEach((send) -> send.fail(reason));
		this.producer.pipeline().outcomes().publish(dropped);
	}

}
