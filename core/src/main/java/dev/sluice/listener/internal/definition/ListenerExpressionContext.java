package dev.sluice.listener.internal.definition;

import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanExpressionContext;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** Lets an expression name the annotated bean, besides all other beans. */
final class ListenerExpressionContext extends BeanExpressionContext {

	private static final String NAME = "__listener";

	private final Object listener;

	private ListenerExpressionContext(ConfigurableBeanFactory beans, Object listener) {
		super(beans, null);
		this.listener = listener;
	}

	/** Spring keeps each context for good, so only one that is needed names the bean. */
	static BeanExpressionContext of(String expression, ConfigurableBeanFactory beans, Object bean) {
		return expression.contains(NAME) ? new ListenerExpressionContext(beans, withoutProxies(bean))
				: new BeanExpressionContext(beans, null);
	}

	// A proxy's fields are null, and one of interfaces lacks the other getters
	private static Object withoutProxies(Object bean) {
		Object target = AopProxyUtils.getSingletonTarget(bean);
		return (target != null) ? withoutProxies(target) : bean;
	}

	@Override
	public boolean containsObject(String key) {
		return NAME.equals(key) || super.containsObject(key);
	}

	@Override
	public @Nullable Object getObject(String key) {
		return NAME.equals(key) ? this.listener : super.getObject(key);
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof ListenerExpressionContext that && this.listener == that.listener
				&& getBeanFactory() == that.getBeanFactory();
	}

	@Override
	public int hashCode() {
		return System.identityHashCode(this.listener);
	}

}
