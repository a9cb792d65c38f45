package dev.sluice.internal.retention;

import dev.sluice.internal.redis.Redis;
import dev.sluice.internal.redis.StreamLayouts;
import dev.sluice.internal.spi.LossMonitor;
import dev.sluice.internal.spi.StreamSettings;

import org.springframework.context.SmartLifecycle;

/** Applies retention in the background. */
public final class RetentionService implements SmartLifecycle {

	private volatile boolean running;

	public RetentionService(Redis redis, StreamLayouts layouts, StreamSettings.Source settings, LossMonitor losses) {
	}

	@Override
	public void start() {
		this.running = true;
	}

	@Override
	public void stop() {
		this.running = false;
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

}
