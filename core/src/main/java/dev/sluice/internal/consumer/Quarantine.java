package dev.sluice.internal.consumer;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Keeps an entry's last run apart from the other recovered entries of the whole process.
 * Without it, one listener's poison could convict another listener's good entry. Any
 * thread may use it.
 */
final class Quarantine {

	private static final int ALL = Integer.MAX_VALUE;

	private final Semaphore permits = new Semaphore(ALL, true);

	/**
	 * Waits for a turn, but not for ever: a handler that hangs must not stop other
	 * listeners.
	 * @return the permits to give to {@link #leave}
	 */
	int enter(boolean alone, long patience) throws InterruptedException {
		int wanted = alone ? ALL : 1;
		return this.permits.tryAcquire(wanted, patience, TimeUnit.NANOSECONDS) ? wanted : 0;
	}

	void leave(int permits) {
		if (permits > 0) {
			this.permits.release(permits);
		}
	}

}
