package dev.sluice.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * A {@code sluice.*} property under the name that its author wrote. Boot's own view of
 * names drops characters such as the colon, which are common in the names of streams.
 */
record WrittenProperty(String name, PropertySource<?> source) {

	// Boot overlooks stray characters before a name, such as a byte-order mark
	private static final Pattern OURS = Pattern.compile("(?is)\\P{Alnum}*sluice[._].*");

	private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{N}]");

	/** Returns all of them, those that take precedence first. */
	static List<WrittenProperty> all(ConfigurableEnvironment environment) {
		List<WrittenProperty> properties = new ArrayList<>();
		for (PropertySource<?> source : environment.getPropertySources()) {
			if (source instanceof EnumerablePropertySource<?> enumerable) {
				Stream.of(enumerable.getPropertyNames())
					.filter(OURS.asMatchPredicate())
					.forEach((name) -> properties.add(new WrittenProperty(name, source)));
			}
		}
		return properties;
	}

	/** Returns a name without letter case and separators. */
	static String uniform(String name) {
		return SEPARATORS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
	}

	boolean isVariable() {
		return this.source instanceof SystemEnvironmentPropertySource;
	}

	Object value() {
		return Objects.requireNonNullElse(this.source.getProperty(this.name), "");
	}

	/** Returns whether Boot binds this to the given property, or to an element of it. */
	boolean sets(String property, boolean orElement) {
		ConfigurationPropertyName wanted = ConfigurationPropertyName.of(property);
		if (isVariable()) {
			String variable = this.name.toLowerCase(Locale.ROOT).replaceAll("[_-]", ".");
			return Stream.of(property.replace("-", ""), property.replace('-', '.'))
				.anyMatch((form) -> variable.equals(form) || (orElement && variable.startsWith(form + ".")));
		}
		ConfigurationPropertyName written = ConfigurationPropertyName.adapt(this.name, '.');
		return wanted.equals(written) || (orElement && wanted.isAncestorOf(written));
	}

	/** Returns the name, with its file and line where they are known. */
	@Override
	public String toString() {
		Origin origin = isVariable() ? null : OriginLookup.getOrigin(this.source, this.name);
		return (origin != null) ? this.name + " (" + origin + ")" : this.name;
	}

}
