package dev.sluice.observation.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Runs the steps of sampling, round after round, on a thread of its own. */
public final class Sampling implements SmartLifecycle {

	/**
	 * The first round is repeated this soon, when the listeners have made their groups.
	 */
	private static final long SECOND_ROUND_MILLIS = 1000;

	/** After the connections and before the listeners, which need the server's time. */
	private static final int PHASE = 1000;

	private static final Log logger = LogFactory.getLog(Sampling.class);

	private final Duration interval;

	private final List<Runnable> steps;

	private @Nullable ScheduledExecutorService executor;

	public Sampling(Duration interval, List<Runnable> steps) {
		this.interval = interval;
		this.steps = steps;
	}

	@Override
	@SuppressWarnings("FutureReturnValueIgnored")
	public synchronized void start() {
		if (this.executor == null) {
			CustomizableThreadFactory threads = new CustomizableThreadFactory("sluice-sampler-");
			threads.setDaemon(true);
			this.executor = Executors.newSingleThreadScheduledExecutor(threads);
			long millis = this.interval.toMillis();
			this.executor.execute(this::round);
			this.executor.scheduleWithFixedDelay(this::round, Math.min(SECOND_ROUND_MILLIS, millis), millis,
					TimeUnit.MILLISECONDS);
		}
	}

	private void round() {
		try {
			this.steps.forEach(Runnable::run);
		}
		catch (RuntimeException ex) {
			logger.warn("A round of sampling failed", ex);
		}
	}

	@Override
	public synchronized void stop() {
		if (this.executor != null) {
			this.executor.shutdownNow();
			this.executor = null;
		}
	}

	@Override
	public synchronized boolean isRunning() {
		return this.executor != null;
	}

	@Override
	public int getPhase() {
		return PHASE;
	}

}
