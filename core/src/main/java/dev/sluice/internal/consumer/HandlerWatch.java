package dev.sluice.internal.consumer;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Reports handlers that run for long, and ends those that pass
 * {@code max-processing-time}. Owned by the loop.
 */
final class HandlerWatch {

	/**
	 * After this many leases, two minutes by default, a handler or a missing ack is
	 * reported.
	 */
	static final int LEASES_UNTIL_REPORT = 4;

	/**
	 * How long an interrupted handler has to end before the listener goes on without it.
	 */
	private static final long GRACE = TimeUnit.SECONDS.toNanos(1);

	private final RunContext context;

	private final Dispatcher dispatcher;

	private final Workers workers;

	private final long limit;

	private final long interval;

	private long checkAt;

	HandlerWatch(RunContext context, Dispatcher dispatcher, Workers workers) {
		Duration limit = context.settings.limits().maxProcessingTime();
		this.context = context;
		this.dispatcher = dispatcher;
		this.workers = workers;
		this.limit = (limit != null) ? limit.toNanos() : Long.MAX_VALUE;
		this.interval = Math.max(TimeUnit.MILLISECONDS.toNanos(5),
				Math.min(Math.min(this.limit, context.lease) / 10, GRACE));
	}

	void poll() {
		if (this.context.loop.due(this.checkAt)) {
			this.dispatcher.running().forEach(this::check);
			this.checkAt = this.context.loop.now() + this.interval;
			this.context.loop.wakeBy(this.checkAt);
		}
	}

	/** Interrupts whatever still runs when the time for draining is up. */
	void interruptAll() {
		for (Invocation invocation : this.dispatcher.running()) {
			this.context.log.warn(ListenerLog.Topic.SLOW,
					"is out of time to stop, and interrupts the handler of " + invocation.entries.get(0));
			this.workers.interrupt(invocation, Invocation.Interruption.SHUTDOWN);
		}
	}

	private void check(Invocation invocation) {
		long running = invocation.runningFor(this.context.loop.now());
		if (running > this.limit && invocation.interruption() == null) {
			this.workers.interrupt(invocation, Invocation.Interruption.TIMEOUT);
		}
		else if (running - GRACE > this.limit) {
			this.workers.abandon(this.dispatcher, invocation);
		}
		if (running / LEASES_UNTIL_REPORT > this.context.lease && !invocation.reportedAsSlow) {
			invocation.reportedAsSlow = true;
			this.context.log.warn(ListenerLog.Topic.SLOW,
					"has been handling " + invocation.entries.get(0) + " for " + TimeUnit.NANOSECONDS.toSeconds(running)
							+ " s. Set max-processing-time to interrupt such handlers.");
		}
	}

}
