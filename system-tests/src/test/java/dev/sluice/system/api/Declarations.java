package dev.sluice.system.api;

import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** Writes what other packages see of a type, alike on every JDK. */
final class Declarations {

	private static final int SHOWN = Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL;

	private Declarations() {
	}

	static Stream<String> of(Class<?> type) {
		Stream<String> members = Stream
			.of(visible(type.getDeclaredFields()).map(Declarations::field),
					visible(type.getDeclaredConstructors()).map((made) -> call(made, type.getSimpleName())),
					visible(type.getDeclaredMethods()).filter((method) -> !isImplied(method)).map(Declarations::method))
			.flatMap(Stream::sorted);
		return Stream.concat(Stream.of(header(type)), members.map((member) -> "\t" + member));
	}

	private static String header(Class<?> type) {
		if (type.isAnnotation() || type.isEnum()) {
			return type.getName() + (type.isEnum() ? ": enum" : ": annotation");
		}
		String kind = type.isInterface() ? "interface"
				: modifiers(type.getModifiers() & (Modifier.FINAL | Modifier.ABSTRACT)) + "class";
		Stream<Type> parents = Stream.concat(Stream.ofNullable(type.getGenericSuperclass()),
				Stream.of(type.getGenericInterfaces()));
		return type.getName() + variables(type.getTypeParameters()) + ": " + (type.isSealed() ? "sealed " : "") + kind
				+ list(", a ", parents.filter((parent) -> parent != Object.class).map(Declarations::name), "");
	}

	private static String field(Field field) {
		if (field.isEnumConstant()) {
			return field.getName();
		}
		boolean constant = Modifier.isStatic(field.getModifiers())
				&& (field.getType().isPrimitive() || field.getType() == String.class);
		return field.getName() + ": " + modifiers(field.getModifiers() & SHOWN) + name(field.getAnnotatedType())
				+ (constant ? " = " + ReflectionUtils.getField(field, null) : "");
	}

	private static String method(Method method) {
		Object preset = method.getDefaultValue();
		boolean mustOverride = Modifier.isAbstract(method.getModifiers()) && !method.getDeclaringClass().isInterface();
		return call(method, method.getName()) + ": " + name(method.getAnnotatedReturnType())
				+ (method.isDefault() ? ", default" : "") + (mustOverride ? ", abstract" : "")
				+ ((preset != null) ? " = '" + ObjectUtils.nullSafeToString(preset) + "'" : "");
	}

	private static String call(Executable call, String name) {
		String parameters = list("", Stream.of(call.getAnnotatedParameterTypes()).map(Declarations::name), "");
		return modifiers(call.getModifiers() & SHOWN) + name + variables(call.getTypeParameters()) + "("
				+ (call.isVarArgs() ? parameters.replaceAll("\\[]$", "...") : parameters) + ")"
				+ list(" throws ", Stream.of(call.getGenericExceptionTypes()).map(Declarations::name), "");
	}

	private static boolean isImplied(Method method) {
		return method.getDeclaringClass().isEnum() && method.getName().matches("values|valueOf");
	}

	private static <M extends Member> Stream<M> visible(M[] members) {
		return Stream.of(members)
			.filter((member) -> !member.isSynthetic()
					&& (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0);
	}

	private static String variables(TypeVariable<?>[] variables) {
		return list("<", Stream.of(variables)
			.map((variable) -> variable.getName() + list(" extends ",
					Stream.of(variable.getBounds()).filter((bound) -> bound != Object.class).map(Declarations::name),
					"")),
				">");
	}

	private static String name(AnnotatedType type) {
		return (type.isAnnotationPresent(Nullable.class) ? "@Nullable " : "") + name(type.getType());
	}

	/** Leaves out the JDK's packages and Sluice's public ones. */
	private static String name(Type type) {
		return type.getTypeName().replaceAll("\\b(java|dev\\.sluice)\\.((?!internal)[a-z]+\\.)*(?=[A-Z])", "");
	}

	private static String modifiers(int modifiers) {
		return (modifiers != 0) ? Modifier.toString(modifiers) + " " : "";
	}

	private static String list(String prefix, Stream<String> items, String suffix) {
		String joined = items.collect(Collectors.joining(", "));
		return joined.isEmpty() ? "" : prefix + joined + suffix;
	}

}
