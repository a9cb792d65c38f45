package dev.sluice.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import dev.sluice.SluiceConfigurationException;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.NativeDetector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Stops start-up, before any bean is made, for a {@code sluice.*} property that nothing
 * takes and for a duration without a unit. Known are the settings of every properties
 * class in or below this package, whether or not its feature is on, and of every
 * properties bean.
 */
final class PropertyCheck implements BeanFactoryPostProcessor {

	private static final Pattern BARE_NUMBER = Pattern.compile("[+-]?[\\d.]+");

	private static final SingletonSupplier<List<Class<?>>> OWN_CLASSES = SingletonSupplier.of(PropertyCheck::scan);

	private final ConfigurableEnvironment environment;

	PropertyCheck(ConfigurableEnvironment environment) {
		this.environment = environment;
	}

	@Override
	public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
		List<WrittenProperty> properties = WrittenProperty.all(this.environment);
		// A native image cannot be scanned; its build has run this check
		if (properties.isEmpty() || NativeDetector.inNativeImage()) {
			return;
		}
		List<Setting> known = knownSettings(beans);
		Set<String> seen = new HashSet<>();
		for (WrittenProperty property : properties) {
			Optional<Setting> setting = find(property, known);
			if (setting.isEmpty()) {
				refuseUnknown(property, known);
			}
			else if (seen.add(WrittenProperty.uniform(property.name())) && setting.get().type() == Duration.class) {
				requireUnit(property);
			}
		}
	}

	private static Optional<Setting> find(WrittenProperty property, List<Setting> known) {
		return NamedSection.LISTENERS.parse(property)
			.or(() -> NamedSection.STREAMS.parse(property))
			.map(NamedSection.Assignment::setting)
			.or(() -> known.stream()
				.filter((setting) -> property.sets(setting.name(), setting.hasElements()))
				.findAny());
	}

	private void requireUnit(WrittenProperty property) {
		String value = this.environment.resolvePlaceholders(property.value().toString()).strip();
		if (BARE_NUMBER.matcher(value).matches()) {
			throw new SluiceConfigurationException(property + " is " + value + ", a duration without a unit.",
					"Add the unit: " + value + "ms, " + value + "s, " + value + "m, " + value + "h or " + value + "d.");
		}
	}

	private static void refuseUnknown(WrittenProperty property, List<Setting> known) {
		// An empty value is what YAML makes of a section whose lines are commented out
		String value = property.value().toString();
		if (value.isEmpty() || isSomebodyElses(property, known)) {
			return;
		}
		Stream<String> named = Stream.of(NamedSection.LISTENERS, NamedSection.STREAMS)
			.flatMap((section) -> section.candidatesFor(property));
		String action = Spelling.nearest(property.name(), Stream.concat(known.stream().map(Setting::name), named), 3)
			.map((name) -> "Did you mean " + (property.isVariable() ? asVariable(name) : name) + "?")
			.orElse("Correct or remove it. All properties are listed in Sluice's docs/configuration.md.");
		if (value.contains("=")) {
			action = "In a properties file a colon ends the name: write it as \\: where it is part of one.";
		}
		throw new SluiceConfigurationException(property + " is not a property of Sluice.", action);
	}

	// The process's variables are not this application's alone: Kubernetes sets
	// SLUICE_PORT for a service of that name
	private static boolean isSomebodyElses(WrittenProperty property, List<Setting> known) {
		boolean ofProcess = property.isVariable()
				|| property.source().getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
		Stream<String> sections = known.stream().map((setting) -> section(setting.name()));
		return ofProcess && Spelling.nearest(section(property.name()), sections, 1).isEmpty();
	}

	private static String section(String name) {
		return name.replaceAll("(?is)^.*?sluice[._]([^._\\[]*).*", "$1");
	}

	private static String asVariable(String name) {
		return name.replace("-", "").replace('.', '_').toUpperCase(Locale.ROOT);
	}

	private static List<Setting> knownSettings(ConfigurableListableBeanFactory beans) {
		Set<Class<?>> classes = new LinkedHashSet<>(OWN_CLASSES.obtain());
		Stream.of(beans.getBeanDefinitionNames())
			.map((name) -> beans.getType(name, false))
			.filter(Objects::nonNull)
			.forEach(classes::add);
		List<Setting> settings = new ArrayList<>();
		for (Class<?> type : classes) {
			ConfigurationProperties annotation = AnnotatedElementUtils.getMergedAnnotation(type,
					ConfigurationProperties.class);
			if (annotation != null && (annotation.prefix() + ".").startsWith("sluice.")) {
				settings.addAll(Setting.allOf(type, annotation.prefix() + "."));
			}
		}
		return settings;
	}

	private static List<Class<?>> scan() {
		ClassLoader loader = PropertyCheck.class.getClassLoader();
		ClassPathScanningCandidateComponentProvider scanner = new ClassPathScanningCandidateComponentProvider(false);
		scanner.setResourceLoader(new DefaultResourceLoader(loader));
		scanner.addIncludeFilter(new AnnotationTypeFilter(ConfigurationProperties.class, false));
		return scanner.findCandidateComponents(PropertyCheck.class.getPackageName())
			.stream()
			.map(BeanDefinition::getBeanClassName)
			.<Class<?>>map((name) -> ClassUtils.resolveClassName(Objects.requireNonNull(name), loader))
			.toList();
	}

}
