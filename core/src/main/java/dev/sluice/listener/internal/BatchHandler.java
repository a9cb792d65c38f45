package dev.sluice.listener.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

import dev.sluice.BatchFailedException;
import dev.sluice.internal.spi.Delivery;
import dev.sluice.internal.spi.DeliveryHandler;
import org.jspecify.annotations.Nullable;

/**
 * Gives a batch to its method, less the entries that cannot be read or are not wanted,
 * and fails those that the method names.
 */
final class BatchHandler implements DeliveryHandler {

	private final TypeRouter router;

	private final BoundMethod method;

	BatchHandler(TypeRouter router, BoundMethod method) {
		this.router = router;
		this.method = method;
	}

	@Override
	public @Nullable CompletionStage<?> handle(List<Delivery> deliveries) throws Exception {
		List<Received> batch = new ArrayList<>(deliveries.size());
		for (Delivery delivery : deliveries) {
			try {
				TypeRouter.Route route = this.router.route(delivery);
				Received entry = (route != null) ? this.method.admit(delivery, route.reader()) : null;
				if (entry != null) {
					batch.add(entry);
				}
			}
			catch (RuntimeException ex) {
				delivery.fail(ex);
			}
		}
		return run(batch);
	}

	/** Calls the method until no entry is left to call it with. */
	private @Nullable CompletionStage<?> run(List<Received> entries) throws Exception {
		List<Received> batch = entries;
		while (!batch.isEmpty()) {
			CompletionStage<?> completion;
			try {
				completion = this.method.call(batch);
			}
			catch (BatchFailedException ex) {
				batch = failNamed(batch, ex);
				continue;
			}
			catch (Exception | Error ex) {
				leave(batch, ex);
				throw ex;
			}
			if (completion != null) {
				return await(batch, completion);
			}
			leave(batch, null);
			break;
		}
		return null;
	}

	private CompletionStage<?> await(List<Received> batch, CompletionStage<?> completion) {
		return completion.handle((result, thrown) -> {
			Throwable failure = BoundMethod.unwrap(thrown);
			if (!(failure instanceof BatchFailedException named)) {
				leave(batch, failure);
				return completion;
			}
			try {
				return Forwarder.orDone(run(failNamed(batch, named)));
			}
			catch (Exception ex) {
				return CompletableFuture.failedFuture(ex);
			}
		}).thenCompose((next) -> next);
	}

	/**
	 * Fails the named entries.
	 * @return the others, if the exception has undone the work on them
	 */
	private List<Received> failNamed(List<Received> batch, BatchFailedException ex) {
		RuntimeException misplaced = BoundMethod.misplaced(ex, batch);
		if (misplaced != null) {
			leave(batch, misplaced);
			throw misplaced;
		}
		List<Received> others = new ArrayList<>();
		for (int i = 0; i < batch.size(); i++) {
			Received entry = batch.get(i);
			Throwable cause = ex.getFailures().get(i);
			if (cause != null) {
				this.method.admission().leave(entry, cause);
				entry.delivery().fail(cause);
			}
			else {
				others.add(entry);
			}
		}
		if (this.method.undoneBy().test(ex)) {
			return others;
		}
		leave(others, null);
		return List.of();
	}

	private void leave(List<Received> batch, @Nullable Throwable failure) {
		for (int i = batch.size() - 1; i >= 0; i--) {
			this.method.admission().leave(batch.get(i), failure);
		}
	}

}
