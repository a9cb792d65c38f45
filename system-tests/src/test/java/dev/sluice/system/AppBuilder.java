package dev.sluice.system;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

import dev.sluice.testbed.FaultProxy;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Describes a lean application: Sluice's auto-configurations, Boot's for Redis and JSON,
 * and what the test adds.
 */
public final class AppBuilder {

	private static final List<Class<?>> SLUICE = ImportCandidates.load(AutoConfiguration.class, null)
		.getCandidates()
		.stream()
		.filter((name) -> name.startsWith("dev.sluice."))
		.<Class<?>>map((name) -> ClassUtils.resolveClassName(name, null))
		.toList();

	private final TestServer server;

	private final List<Object> beans = new ArrayList<>();

	private final List<String> properties = new ArrayList<>();

	private final List<Class<?>> autoConfigurations = new ArrayList<>(
			List.of(PropertyPlaceholderAutoConfiguration.class, LifecycleAutoConfiguration.class,
					JacksonAutoConfiguration.class, DataRedisAutoConfiguration.class));

	private Consumer<AnnotationConfigApplicationContext> initializer = (context) -> {
	};

	AppBuilder(TestServer server) {
		this.server = server;
		this.properties.addAll(server.connectionProperties());
		this.autoConfigurations.addAll(SLUICE);
	}

	/** Adds classes to make beans of, configurations included, and ready beans. */
	public AppBuilder beans(Object... beans) {
		this.beans.addAll(List.of(beans));
		return this;
	}

	/** Adds properties as {@code name=value}. Of two with one name, the later counts. */
	public AppBuilder properties(String... properties) {
		this.properties.addAll(List.of(properties));
		return this;
	}

	/** Adds auto-configurations, such as Boot's for validation or transactions. */
	public AppBuilder autoConfigurations(Class<?>... autoConfigurations) {
		this.autoConfigurations.addAll(List.of(autoConfigurations));
		return this;
	}

	/** Adds a step that prepares the context before it is refreshed. */
	public AppBuilder initializer(Consumer<AnnotationConfigApplicationContext> initializer) {
		this.initializer = this.initializer.andThen(initializer);
		return this;
	}

	/** Connects through a proxy from {@link TestServer#proxy()}. */
	public AppBuilder through(FaultProxy proxy) {
		return properties("spring.data.redis.port=" + proxy.port());
	}

	/** Starts an instance, or throws what stopped it. Each call starts another. */
	public App start() {
		AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
		context.setAllowBeanDefinitionOverriding(false);
		TestPropertyValues.of(this.properties).applyTo(context);
		ConfigurationPropertySources.attach(context.getEnvironment());
		for (Object bean : this.beans) {
			if (bean instanceof Class<?> type) {
				context.register(type);
			}
			else {
				register(context, bean.getClass(), bean);
			}
		}
		this.initializer.accept(context);
		context.register(
				Configurations.getClasses(AutoConfigurations.of(this.autoConfigurations.toArray(Class<?>[]::new))));
		context.refresh();
		return this.server.closeAfterTest(new App(context));
	}

	// Not a singleton registration, which would skip the post-processors
	private static <T> void register(AnnotationConfigApplicationContext context, Class<T> type, Object bean) {
		context.registerBean(type.getName() + "#" + context.getBeanDefinitionCount(), type, () -> type.cast(bean));
	}

}
