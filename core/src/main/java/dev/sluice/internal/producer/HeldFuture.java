package dev.sluice.internal.producer;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

import dev.sluice.EntryId;

/**
 * The future of a {@code sendAsync} in a transaction, and those that are derived from it.
 * The transaction's own thread would wait for ever, so it gets the pending ID, as from
 * {@code send}.
 */
final class HeldFuture<T> extends CompletableFuture<T> {

	private final Runnable beforeWait;

	private HeldFuture(Runnable beforeWait) {
		this.beforeWait = beforeWait;
	}

	/**
	 * Returns the future of a send.
	 * @param blocksCommit whether a wait of the calling thread would hold up the send
	 */
	static CompletableFuture<EntryId> of(HeldSend held, BooleanSupplier blocksCommit) {
		CompletableFuture<EntryId> source = held.send().future();
		EntryId pending = held.id();
		CompletableFuture<EntryId> future = new HeldFuture<>(() -> {
			if (blocksCommit.getAsBoolean()) {
				source.complete(pending);
			}
		});
		var unused = source
			.handle((id, failure) -> (failure != null) ? future.completeExceptionally(failure) : future.complete(id));
		return future;
	}

	@Override
	public <U> CompletableFuture<U> newIncompleteFuture() {
		return new HeldFuture<>(this.beforeWait);
	}

	@Override
	public T join() {
		this.beforeWait.run();
		return super.join();
	}

	@Override
	public T get() throws InterruptedException, ExecutionException {
		this.beforeWait.run();
		return super.get();
	}

	@Override
	public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
		this.beforeWait.run();
		return super.get(timeout, unit);
	}

}
