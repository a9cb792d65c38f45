package dev.sluice.listener.internal.definition;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.sluice.SluiceConfigurationException;
import dev.sluice.StreamListener;
import dev.sluice.listener.ListenerEndpoint;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;

/**
 * A method that is to get the entries of an endpoint, as it was declared.
 *
 * @param bean what is called, which may be a proxy
 * @param types the type names that it asks for by name
 * @param filter the name of its filter bean, or empty
 * @param annotation {@code null} where it was registered in code
 */
public record ListenerMethod(ListenerEndpoint endpoint, Object bean, Method method, List<String> types, String filter,
		@Nullable StreamListener annotation) {

	public static ListenerMethod registered(ListenerEndpoint endpoint, Object bean, Method method) {
		return new ListenerMethod(endpoint, bean, method, List.of(), "", null);
	}

	static String describe(Method method) {
		return method.getDeclaringClass().getName() + "." + method.getName()
				+ Stream.of(method.getParameterTypes())
					.map(Class::getSimpleName)
					.collect(Collectors.joining(", ", "(", ")"));
	}

	public Class<?> targetClass() {
		return AopProxyUtils.ultimateTargetClass(this.bean);
	}

	public boolean listPayload() {
		return this.annotation != null && this.annotation.listPayload();
	}

	/**
	 * Returns the exception for a mistake in this method.
	 * @param fault the rest of a sentence whose subject is the method
	 */
	public SluiceConfigurationException mistake(String fault, String action) {
		return new SluiceConfigurationException("Listener method " + this + " " + fault + ".", action);
	}

	@Override
	public String toString() {
		return describe(this.method);
	}

}
