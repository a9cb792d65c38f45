package dev.sluice.system;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import org.slf4j.LoggerFactory;

/**
 * What has been logged, at INFO and above, since the test began. Each line is a message,
 * followed by its stack trace if it has one.
 */
public final class Logs {

	private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);

	private final Queue<ILoggingEvent> events = new ConcurrentLinkedQueue<>();

	private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {

		@Override
		protected void append(ILoggingEvent event) {
			event.prepareForDeferredProcessing();
			Logs.this.events.add(event);
		}

	};

	Logs() {
	}

	/** The lines of every logger, Spring's and Lettuce's too. */
	public List<String> all() {
		return lines((event) -> true);
	}

	/** The lines of every logger that contain a text. */
	public List<String> containing(String text) {
		return all().stream().filter((line) -> line.contains(text)).toList();
	}

	/** Sluice's own warnings and errors. */
	public List<String> warnings() {
		return lines((event) -> event.getLevel().isGreaterOrEqual(Level.WARN)
				&& event.getLoggerName().startsWith("dev.sluice"));
	}

	/** The lines of every logger that have a stack trace. */
	public List<String> stackTraces() {
		return lines((event) -> event.getThrowableProxy() != null);
	}

	public void clear() {
		this.events.clear();
	}

	private List<String> lines(Predicate<ILoggingEvent> filter) {
		return this.events.stream().filter(filter).map(Logs::line).toList();
	}

	private static String line(ILoggingEvent event) {
		return event.getFormattedMessage() + ((event.getThrowableProxy() != null)
				? "\n" + ThrowableProxyUtil.asString(event.getThrowableProxy()) : "");
	}

	void start() {
		this.appender.start();
		this.root.addAppender(this.appender);
	}

	void stop() {
		this.root.detachAppender(this.appender);
	}

}
