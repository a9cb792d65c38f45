package dev.sluice.internal.consumer;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/**
 * A command that a part sends again and again: one at a time, and with a growing pause
 * after failures. Owned by the loop.
 */
final class Request {

	private static final BackOff BACK_OFF = backOff();

	private final Loop loop;

	private @Nullable BackOffExecution failures;

	private boolean inFlight;

	private long notBefore;

	Request(Loop loop) {
		this.loop = loop;
	}

	private static BackOff backOff() {
		ExponentialBackOff backOff = new ExponentialBackOff(50, 2);
		backOff.setMaxInterval(1000);
		return backOff;
	}

	boolean ready() {
		return !this.inFlight && this.loop.due(this.notBefore);
	}

	boolean inFlight() {
		return this.inFlight;
	}

	<T> void send(CompletableFuture<T> reply, Consumer<? super T> onSuccess, Consumer<Throwable> onFailure) {
		this.inFlight = true;
		this.loop.when(reply, (result) -> {
			this.inFlight = false;
			succeeded();
			onSuccess.accept(result);
		}, (failure) -> {
			this.inFlight = false;
			failed();
			onFailure.accept(failure);
		});
	}

	void succeeded() {
		this.failures = null;
	}

	void failed() {
		if (this.failures == null) {
			this.failures = BACK_OFF.start();
		}
		pause(TimeUnit.MILLISECONDS.toNanos(this.failures.nextBackOff()));
	}

	/** Is not ready again for this many nanoseconds. */
	void pause(long nanos) {
		this.notBefore = this.loop.now() + nanos;
		this.loop.wakeBy(this.notBefore);
	}

}
