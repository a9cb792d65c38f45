package dev.sluice.autoconfigure;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Starts a thread for each task. None inherits thread-locals, since the thread that
 * happens to start it may be working for some tenant.
 */
final class ListenerThreads implements Executor {

	static final String VIRTUAL_BUILDER = "java.lang.Thread$Builder";

	private final AtomicLong started = new AtomicLong();

	private final ThreadFactory factory;

	ListenerThreads(boolean virtual) {
		this.factory = virtual ? virtual() : ListenerThreads::platform;
	}

	@Override
	public void execute(Runnable task) {
		Thread thread = this.factory.newThread(task);
		thread.setName("sluice-" + this.started.incrementAndGet());
		thread.start();
	}

	@SuppressWarnings("ThreadPriorityCheck") // Or it would have its starter's
	private static Thread platform(Runnable task) {
		Thread thread = new Thread(null, task, "sluice", 0, false);
		thread.setDaemon(false);
		thread.setPriority(Thread.NORM_PRIORITY);
		return thread;
	}

	/** By reflection, since this is compiled for Java 17. */
	private static ThreadFactory virtual() {
		try {
			Class<?> type = Class.forName(VIRTUAL_BUILDER);
			Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
			type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
			return (ThreadFactory) type.getMethod("factory").invoke(builder);
		}
		catch (ReflectiveOperationException ex) {
			throw new IllegalStateException("This JVM has no virtual threads", ex);
		}
	}

}
