package dev.sluice.autoconfigure;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;

import dev.sluice.StreamListener;
import dev.sluice.StreamTemplate;
import dev.sluice.listener.ListenerHandle;
import dev.sluice.listener.StreamListenerRegistry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.samples.sluice.Clinic;

import static dev.sluice.autoconfigure.Contexts.RUNNER;
import static dev.sluice.autoconfigure.Contexts.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.mock;

class ListenerDiscoveryTests {

	private static final Queue<String> HEARD = new ConcurrentLinkedQueue<>();

	@BeforeEach
	void forget() {
		HEARD.clear();
	}

	@Test
	void everyKindOfBeanListensAndOtherLazyBeansStayLazy() {
		RUNNER.withUserConfiguration(Kinds.class).withInitializer((context) -> {
			context.getBeanFactory().registerSingleton("ready", new Named("ready-made"));
			context.getBeanFactory().registerSingleton("proxy", proxied(new Named("ready-made-proxy"), false));
			((GenericApplicationContext) context).registerBean("supplied", Sink.class, Supplied.SUPPLIER,
					(definition) -> definition.setLazyInit(true));
		}).run((context) -> {
			assertAllListen(context, "ready-made", "ready-made-proxy", "supplied", "lazy", "lazy-object",
					"lazy-through-helpers", "product", "untyped-product", "factory", "early", "class-proxy", "static",
					"private", "composed", "scoped");
			assertThat(context.getBeanFactory().containsSingleton("bystander")).isFalse();
		});
	}

	@Test
	void underLazyInitializationTheyListenAllTheSame() {
		RUNNER.withUserConfiguration(Kinds.class)
			.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
			.run((context) -> assertAllListen(context, "lazy", "lazy-object", "lazy-through-helpers", "product",
					"untyped-product", "factory", "early", "class-proxy", "static", "private", "composed", "scoped"));
	}

	@Test
	void aClassInOneOfSpringsPackagesListens() {
		RUNNER.withBean(Clinic.class).run((context) -> {
			context.getBean(StreamTemplate.class).send("visits", "Leo");
			await().until(() -> context.getBean(Clinic.class).visits().equals(List.of("Leo")));
		});
	}

	@Test
	void objectsThatAreInitializedByHandListenBeforeAndAfterStartUp() {
		RUNNER.withBean(ByHand.class).run((context) -> {
			context.getAutowireCapableBeanFactory().initializeBean(new Named("third"), "sink");
			assertAllListen(context, "first", "second", "third");
		});
	}

	@Test
	void aPrototypeBehindAnInterfaceIsRefused() {
		RUNNER.withUserConfiguration(Prototype.class).run(refused("'sink'", "Named", "no singleton"));
	}

	@Test
	void aScopeThatNoListenerIsInIsRefused() {
		RUNNER.withUserConfiguration(PerRequest.class).run(refused("'sink'", "the scope 'request'"));
	}

	@Test
	void aScopedProxyThatLacksTheMethodsIsRefused() {
		RUNNER.withUserConfiguration(ScopedInterface.class).run(refused("'sink'", "return Named"));
	}

	@Test
	void aWrapperThatHidesTheMethodsIsRefused() {
		RUNNER.withBean("sink", Sink.class, () -> new Named("a"))
			.withBean(Wrapping.class)
			.run(refused("'sink'", "hides them"));
	}

	@Test
	void anAnnotationThatEndsUpOnAClassIsRefused() {
		RUNNER.withBean(OnClass.class).run(refused("OnClass", "needs a method"));
	}

	@Test
	void aRegistryOfTheApplicationsOwnIsRefusedWhereMethodsAreAnnotated() {
		RUNNER.withBean(StreamListenerRegistry.class, () -> mock())
			.withBean(Named.class, () -> new Named("a"))
			.run(refused("Named.accept", "replaces Sluice's", "auto-startup"));
	}

	@Test
	void anExpressionThatTheBeanCannotAnswerIsRefused() {
		RUNNER.withBean(Unanswered.class).run(refused("Unanswered.on", "#{__listener.topic}", "'topic'"));
		RUNNER.withBean(Named.class, () -> new Named("${TOPIC}")).run(refused("'${TOPIC}', with a placeholder"));
	}

	private static void assertAllListen(ApplicationContext context, String... streams) {
		assertThat(context.getBean(StreamListenerRegistry.class).listeners()).flatExtracting(ListenerHandle::streams)
			.containsExactlyInAnyOrder(streams);
		for (String stream : streams) {
			context.getBean(StreamTemplate.class).send(stream, stream);
		}
		await().untilAsserted(() -> assertThat(HEARD).containsExactlyInAnyOrder(streams));
	}

	private static Object proxied(Object target, boolean byClass) {
		ProxyFactory factory = new ProxyFactory(target);
		factory.setProxyTargetClass(byClass);
		return factory.getProxy();
	}

	interface Sink extends Consumer<String> {

	}

	static class Named implements Sink {

		public final String stream;

		Named(String stream) {
			this.stream = stream;
		}

		@Override
		@StreamListener(stream = "#{__listener.stream}", group = "#{__listener.group}")
		public void accept(String text) {
			HEARD.add(text.equals(this.stream) ? text : "another bean's " + text);
		}

		public String getGroup() {
			return "of-" + this.stream;
		}

	}

	static class Supplied implements Supplier<Sink> {

		static final Supplier<Sink> SUPPLIER = () -> new Named("supplied");

		@Override
		public Sink get() {
			return new Named("lazy-through-helpers");
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class Kinds {

		@Bean
		@Lazy
		Sink lazy() {
			return new Named("lazy");
		}

		@Bean
		@Lazy
		Object lazyObject() {
			return new Named("lazy-object");
		}

		@Bean
		@Lazy
		Consumer<String> lazyThroughHelpers() {
			return helper();
		}

		private static Sink helper() {
			return new Supplied().get();
		}

		@Bean
		@Lazy
		Sink bystander() {
			return HEARD::add;
		}

		@Bean
		SinkFactory product() {
			return new SinkFactory();
		}

		@Bean
		@Lazy
		UntypedFactory untyped() {
			return new UntypedFactory();
		}

		@Bean
		static Sink early() {
			return (Sink) proxied(new Named("early"), false);
		}

		@Bean
		static BeanFactoryPostProcessor needsEarly() {
			return (beans) -> beans.getBean("early");
		}

		@Bean
		Sink secondName(ApplicationContext context) {
			return context.getBean("early", Sink.class);
		}

		@Bean
		Named classProxy() {
			return (Named) proxied(new Named("class-proxy"), true);
		}

		@Bean
		Modifiers modifiers() {
			return new Modifiers();
		}

		@Bean
		@Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
		Scoped scoped() {
			return new Scoped();
		}

	}

	static class SinkFactory implements FactoryBean<Sink> {

		@Override
		public Sink getObject() {
			return new Named("product");
		}

		@Override
		public Class<?> getObjectType() {
			return Sink.class;
		}

		@StreamListener(stream = "factory", group = "g")
		void on(String text) {
			HEARD.add(text);
		}

	}

	static class UntypedFactory implements FactoryBean<Object> {

		@Override
		public Object getObject() {
			return new Named("untyped-product");
		}

		@Override
		public Class<?> getObjectType() {
			return null;
		}

	}

	static class Modifiers {

		@StreamListener(stream = "static", group = "g")
		static void onStatic(String text) {
			HEARD.add(text);
		}

		@SuppressWarnings("UnusedMethod")
		@StreamListener(stream = "private", group = "g")
		private void onPrivate(String text) {
			HEARD.add(text);
		}

		@Composed
		void onComposed(String text) {
			HEARD.add(text);
		}

	}

	static class Scoped {

		@StreamListener(stream = "scoped", group = "g")
		public void on(String text) {
			HEARD.add(text);
		}

	}

	@Retention(RetentionPolicy.RUNTIME)
	@Target({ ElementType.METHOD, ElementType.TYPE })
	@StreamListener(stream = "composed", group = "g")
	@interface Composed {

	}

	@Composed
	static class OnClass {

	}

	static class ByHand {

		ByHand(ApplicationContext context) {
			context.getAutowireCapableBeanFactory().initializeBean(new Named("first"), "sink");
			context.getAutowireCapableBeanFactory().initializeBean(new Named("second"), "sink");
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class Prototype {

		@Bean
		@Scope("prototype")
		Sink sink() {
			return new Named("a");
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class PerRequest {

		@Bean
		@Scope(value = "request", proxyMode = ScopedProxyMode.TARGET_CLASS)
		Scoped sink() {
			return new Scoped();
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class ScopedInterface {

		@Bean
		@Scope(value = "prototype", proxyMode = ScopedProxyMode.INTERFACES)
		Sink sink() {
			return new Named("a");
		}

	}

	static class Wrapping implements BeanPostProcessor {

		@Override
		public Object postProcessAfterInitialization(Object bean, String name) {
			return (bean instanceof Sink sink) ? (Sink) sink::accept : bean;
		}

	}

	static class Unanswered {

		@StreamListener(stream = "#{__listener.topic}", group = "g")
		void on(String text) {
		}

	}

}
