package dev.sluice.listener.internal.scan;

import java.lang.annotation.Annotation;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import dev.sluice.SluiceConfigurationException;
import dev.sluice.listener.StreamListenerRegistry;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.messaging.simp.annotation.SendToUser;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Refuses {@code @SendTo} and its like where nothing would act on them. Other libraries
 * use {@code @SendTo} too, and a method can be registered in code, so it leaves alone
 * whatever may be meant for those.
 */
public final class StrayAnnotations {

	/** As {@code @KafkaListener}, {@code @RabbitHandler} and STOMP's are named. */
	private static final Pattern OTHER_HANDLERS = Pattern
		.compile("(?!dev\\.sluice\\.StreamListener|.*EventListener$).*(Listener|Handler|(Message|Subscribe)Mapping)");

	/** With these, a method needs no annotation to be another library's listener. */
	private static final List<String> OTHER_ENDPOINTS = List.of(
			"org.springframework.kafka.config.MethodKafkaListenerEndpoint",
			"org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint",
			"org.springframework.jms.config.MethodJmsListenerEndpoint",
			"org.springframework.pulsar.config.MethodPulsarListenerEndpoint");

	private final ConfigurableListableBeanFactory beans;

	private final AnnotatedMethods methods;

	private final ListenerBeans listeners;

	public StrayAnnotations(ConfigurableListableBeanFactory beans, AnnotatedMethods methods) {
		this.beans = beans;
		this.methods = methods;
		this.listeners = new ListenerBeans(beans, methods);
	}

	public void check() {
		this.listeners.names().flatMap((name) -> Stream.ofNullable(this.listeners.classOf(name))).forEach(this::check);
	}

	private void check(Class<?> type) {
		this.methods.strays(type).forEach((method, annotation) -> {
			if (!isSomebodyElses(type, method, annotation) && !mayBeRegisteredInCode(type)) {
				throw new SluiceConfigurationException(ClassUtils.getQualifiedMethodName(method, type) + " has @"
						+ annotation.getSimpleName()
						+ " but no @StreamListener, so the annotation does nothing, also when a listener calls it.",
						"Move it to the listener method, or remove it. If the method is registered in code, inject "
								+ "both its bean and the StreamListenerRegistry into the bean that does so.");
			}
		});
		Set<Method> listening = this.methods.listeners(type).keySet();
		for (Method method : listening) {
			if (AnnotatedElementUtils.hasAnnotation(method, SendToUser.class) && !isOtherHandler(method)) {
				throw new SluiceConfigurationException(
						"Listener method " + ClassUtils.getQualifiedMethodName(method, type)
								+ " has @SendToUser, but an entry has no user.",
						"Name a stream in @SendTo, or remove it.");
			}
		}
		if (AnnotatedElementUtils.hasAnnotation(type, SendTo.class) && !listening.isEmpty()
				&& listening.stream().noneMatch((method) -> hasResult(type, method))
				&& Stream.of(ReflectionUtils.getAllDeclaredMethods(type)).noneMatch(StrayAnnotations::isOtherHandler)
				&& !mayBeRegisteredInCode(type)) {
			throw new SluiceConfigurationException(
					type.getName() + " has @SendTo, but each of its listener methods returns nothing.",
					"Return what is to be sent, or remove @SendTo.");
		}
	}

	private static boolean hasResult(Class<?> type, Method method) {
		ResolvableType declared = ResolvableType.forMethodReturnType(method, type);
		boolean later = ReactiveAdapterRegistry.getSharedInstance().getAdapter(declared.toClass()) != null;
		Class<?> result = (later ? declared.getGeneric(0) : declared).toClass();
		return result != void.class && result != Void.class;
	}

	private boolean isSomebodyElses(Class<?> type, Method method, Class<? extends Annotation> annotation) {
		return annotation == SendTo.class && (isOtherHandler(method) || (!this.methods.listens(type)
				&& OTHER_ENDPOINTS.stream().anyMatch((name) -> ClassUtils.isPresent(name, type.getClassLoader()))));
	}

	private static boolean isOtherHandler(Method method) {
		return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)
			.stream()
			.anyMatch((annotation) -> OTHER_HANDLERS.matcher(annotation.getType().getName()).matches());
	}

	/** Returns whether any bean holds both the registry and a bean of this class. */
	private boolean mayBeRegisteredInCode(Class<?> type) {
		return this.listeners.names().anyMatch((name) -> {
			try {
				List<Class<?>> held = heldBy(name);
				return held.contains(StreamListenerRegistry.class)
						&& held.stream().anyMatch((other) -> other != Object.class && other.isAssignableFrom(type));
			}
			catch (IllegalStateException | LinkageError | TypeNotPresentException ex) {
				// A library's bean that names an optional dependency
				return false;
			}
		});
	}

	/** Returns a bean's class, and what its fields and its factory method take. */
	private List<Class<?>> heldBy(String name) {
		List<ResolvableType> held = new ArrayList<>();
		Class<?> type = this.listeners.classOf(name);
		if (type != null) {
			held.add(ResolvableType.forClass(type));
			ReflectionUtils.doWithFields(type, (field) -> held.add(ResolvableType.forField(field)));
			Stream.of(type.getDeclaredConstructors()).forEach((constructor) -> held.addAll(parameters(constructor)));
		}
		if (this.beans.containsBeanDefinition(name)
				&& this.beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition) {
			Stream.ofNullable(definition.getResolvedFactoryMethod())
				.forEach((method) -> held.addAll(parameters(method)));
		}
		return held.stream()
			.flatMap((each) -> Stream.concat(Stream.of(each), Stream.of(each.getGenerics())))
			.<Class<?>>map(ResolvableType::toClass)
			.toList();
	}

	private static List<ResolvableType> parameters(Executable executable) {
		return Stream.of(executable.getGenericParameterTypes()).map(ResolvableType::forType).toList();
	}

}
