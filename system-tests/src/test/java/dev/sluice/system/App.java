package dev.sluice.system;

import org.springframework.context.ConfigurableApplicationContext;

/** A running application instance. It is closed after the test, if not before. */
public record App(ConfigurableApplicationContext context) implements AutoCloseable {

	public <T> T bean(Class<T> type) {
		return this.context.getBean(type);
	}

	@Override
	public void close() {
		this.context.close();
	}

}
