package dev.sluice.internal.codec.json;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.bean.BeanSerializerBase;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Has a proxy written as the object that it stands for, without the properties of its
 * machinery. A serializer that the application has for proxies is left alone.
 */
public final class Proxies extends ValueSerializerModifier {

	/** What code generators put into the names of their subclasses. */
	private static final List<String> MARKS = List.of("$$", "$HibernateProxy", "$ByteBuddy$", "$MockitoMock$");

	private static final String HIBERNATE_PROXY = "org.hibernate.proxy.HibernateProxy";

	private static final ClassValue<Class<?>> USER_CLASSES = new ClassValue<>() {
		@Override
		protected Class<?> computeValue(Class<?> type) {
			if (Proxy.isProxyClass(type) && type.getInterfaces().length > 0) {
				return type.getInterfaces()[0];
			}
			Class<?> parent = type.getSuperclass();
			boolean generated = MARKS.stream().anyMatch(type.getName()::contains) || hibernateProxy(type) != null;
			return (generated && parent != null && parent != Object.class) ? get(parent) : type;
		}
	};

	Proxies() {
	}

	/** Returns the class that a proxy's class stands for, or any other as it is. */
	public static Class<?> userClass(Class<?> type) {
		return USER_CLASSES.get(type);
	}

	/**
	 * Returns the object behind a proxy of Hibernate or Spring, which may be of a
	 * subclass of the proxy's user class. Any other payload is returned as it is.
	 */
	public static Object target(Object payload) {
		Class<?> user = userClass(payload.getClass());
		if (user == payload.getClass()) {
			return payload;
		}
		Class<?> hibernate = hibernateProxy(payload.getClass());
		Object target = (hibernate != null) ? implementation(hibernate, payload)
				: AopProxyUtils.getSingletonTarget(payload);
		// The target of a projection is of another type, and has more than it is to show
		return user.isInstance(target) ? target(Objects.requireNonNull(target)) : payload;
	}

	@Override
	public ValueSerializer<?> modifySerializer(SerializationConfig config, BeanDescription.Supplier bean,
			ValueSerializer<?> serializer) {
		boolean proxy = userClass(bean.getBeanClass()) != bean.getBeanClass();
		// No one class has all the properties of such a one
		boolean ofSeveral = Proxy.isProxyClass(bean.getBeanClass()) && Stream.of(bean.getBeanClass().getInterfaces())
			.filter((type) -> !type.getName().matches("(java|org\\.springframework\\.(aop|core|data))\\..*"))
			.count() > 1;
		return (proxy && !ofSeveral && serializer instanceof BeanSerializerBase) ? new AsTarget() : serializer;
	}

	private static @Nullable Class<?> hibernateProxy(Class<?> type) {
		return Stream.of(type.getInterfaces())
			.filter((implemented) -> implemented.getName().equals(HIBERNATE_PROXY))
			.findFirst()
			.orElse(null);
	}

	private static @Nullable Object implementation(Class<?> hibernate, Object proxy) {
		Method getter = ClassUtils.getMethod(hibernate, "getHibernateLazyInitializer");
		Object initializer = ReflectionUtils.invokeMethod(getter, proxy);
		return (initializer != null) ? ReflectionUtils
			.invokeMethod(ClassUtils.getMethod(getter.getReturnType(), "getImplementation"), initializer) : null;
	}

	private static final class AsTarget extends ValueSerializer<Object> {

		@Override
		public void serialize(Object proxy, JsonGenerator json, SerializationContext context) {
			Object target = target(proxy);
			context.findValueSerializer(userClass(target.getClass())).serialize(target, json, context);
		}

		@Override
		public void serializeWithType(Object proxy, JsonGenerator json, SerializationContext context,
				TypeSerializer types) {
			Object target = target(proxy);
			context.findValueSerializer(userClass(target.getClass())).serializeWithType(target, json, context, types);
		}

	}

}
