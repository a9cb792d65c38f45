package dev.sluice.listener.internal;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import dev.sluice.SluiceConfigurationException;
import dev.sluice.StreamListener;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/**
 * Finds the {@code @StreamListener} methods of all beans, and hands them to the
 * {@link DefaultStreamListenerRegistry} bean once every singleton exists.
 */
public final class StreamListenerBeanPostProcessor
		implements BeanPostProcessor, BeanFactoryAware, SmartInitializingSingleton {

	private final Map<Class<?>, Map<Method, Set<StreamListener>>> methodsByClass = new ConcurrentHashMap<>();

	/** The beans seen so far, by name; {@code null} once they are handed over. */
	private @Nullable Map<String, Object> collected = new LinkedHashMap<>();

	private @Nullable ConfigurableListableBeanFactory beanFactory;

	@Override
	public void setBeanFactory(BeanFactory beanFactory) {
		this.beanFactory = (ConfigurableListableBeanFactory) beanFactory;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (!ScopedProxyUtils.isScopedTarget(name) && listens(AopProxyUtils.ultimateTargetClass(bean))
				&& !collect(name, bean)) {
			register(Map.of(name, bean));
		}
		return bean;
	}

	@Override
	public void afterSingletonsInstantiated() {
		ConfigurableListableBeanFactory beans = beanFactory();
		// Nothing else may ever ask for a lazy bean, or post-process a ready-made one
		for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
			Class<?> type = beans.getType(name, false);
			if (type != null && !ScopedProxyUtils.isScopedTarget(name) && listens(type)) {
				requireSingleton(name, type);
				collect(name, beans.getBean(name));
			}
		}
		Map<String, Object> found = handOver();
		// In a circular reference, post-processors see the bean without its proxy
		found.replaceAll((name, bean) -> beans.containsBean(name) ? beans.getBean(name) : bean);
		register(found);
	}

	private synchronized boolean collect(String name, Object bean) {
		if (this.collected != null) {
			this.collected.put(name, bean);
		}
		return this.collected != null;
	}

	private synchronized Map<String, Object> handOver() {
		Map<String, Object> found = Objects.requireNonNull(this.collected);
		this.collected = null;
		return found;
	}

	private void register(Map<String, Object> beans) {
		AnnotationReader reader = new AnnotationReader(beanFactory());
		List<ListenerMethod> methods = new ArrayList<>();
		beans.forEach((name, bean) -> {
			Class<?> type = AopProxyUtils.ultimateTargetClass(bean);
			requireSingleton(name, type);
			methodsOf(type).forEach((method, annotations) -> annotations
				.forEach((annotation) -> methods.add(reader.read(annotation, bean, method))));
		});
		// Reflection gives methods in no fixed order
		methods.sort(Comparator.comparing(ListenerMethod::toString));
		beanFactory().getBean(DefaultStreamListenerRegistry.class).registerAll(methods);
	}

	private void requireSingleton(String name, Class<?> type) {
		if (beanFactory().containsBean(name) && !beanFactory().isSingleton(name)) {
			throw new SluiceConfigurationException(
					"Bean '" + name + "' (" + type.getName() + ") has @StreamListener methods but is no singleton.",
					"Make it a singleton, or register each instance with StreamListenerRegistry.");
		}
	}

	private boolean listens(Class<?> type) {
		return !methodsOf(type).isEmpty();
	}

	private Map<Method, Set<StreamListener>> methodsOf(Class<?> type) {
		return this.methodsByClass.computeIfAbsent(ClassUtils.getUserClass(type),
				StreamListenerBeanPostProcessor::scan);
	}

	private static Map<Method, Set<StreamListener>> scan(Class<?> type) {
		if (type.getName().startsWith("org.springframework.")
				|| !AnnotationUtils.isCandidateClass(type, StreamListener.class)) {
			return Map.of();
		}
		try {
			return MethodIntrospector.selectMethods(type,
					(MethodIntrospector.MetadataLookup<Set<StreamListener>>) (method) -> {
						Set<StreamListener> annotations = annotationsOf(method);
						return annotations.isEmpty() ? null : annotations;
					});
		}
		catch (IllegalStateException ex) {
			if (ex.getCause() instanceof NoClassDefFoundError) {
				// A library's bean whose methods name an optional dependency
				return Map.of();
			}
			throw ex;
		}
	}

	/** A method's own annotations replace those that it would inherit. */
	private static Set<StreamListener> annotationsOf(Method method) {
		Set<StreamListener> own = AnnotatedElementUtils.getMergedRepeatableAnnotations(method, StreamListener.class);
		return own.isEmpty() ? AnnotatedElementUtils.findMergedRepeatableAnnotations(method, StreamListener.class)
				: own;
	}

	private ConfigurableListableBeanFactory beanFactory() {
		return Objects.requireNonNull(this.beanFactory);
	}

}
