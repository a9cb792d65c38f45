package dev.sluice.internal.consumer;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

/**
 * Knows which of the parts that a listener cannot do without are failing, and logs an
 * outage once. Owned by the loop.
 */
final class Health {

	private static final long REMINDER = TimeUnit.MINUTES.toNanos(1);

	private final Map<Object, Throwable> failures = new LinkedHashMap<>();

	private final ListenerLog log;

	private boolean reported;

	private long remindAt;

	Health(ListenerLog log) {
		this.log = log;
	}

	void failed(Object part, String action, Throwable failure) {
		if (this.failures.isEmpty() || Loop.time() >= this.remindAt) {
			this.remindAt = Loop.time() + REMINDER;
			this.reported |= this.log.warn(ListenerLog.Topic.OUTAGE,
					"cannot " + action + ", and keeps trying: " + ListenerLog.describe(failure), null);
		}
		this.failures.put(part, failure);
	}

	void ok(Object part) {
		if (this.failures.remove(part) != null && this.failures.isEmpty() && this.reported) {
			this.reported = false;
			this.log.info("has recovered");
		}
	}

	@Nullable Throwable failure() {
		return this.failures.isEmpty() ? null : this.failures.values().iterator().next();
	}

}
