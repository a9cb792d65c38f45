package dev.sluice.system.api;

import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.ClassUtils;

import static org.assertj.core.api.Assertions.assertThat;

@Tag(Listing.TAG)
class PublicApiTests {

	private static final List<Class<?>> types = new ArrayList<>();

	@BeforeAll
	static void findPublicTypes() throws IOException {
		for (Resource file : resources("dev/sluice/**/*.class")) {
			String name = file.getURL().toString().replaceAll(".*/(dev/sluice/.*)\\.class", "$1").replace('/', '.');
			if (!name.matches("dev\\.sluice\\.(system|testbed)\\..*|.*\\.internal\\..*")) {
				types.add(ClassUtils.resolveClassName(name, null));
			}
		}
		types.removeIf((type) -> !isVisible(type));
		types.sort(Comparator.comparing(Class<?>::getPackageName).thenComparing(Class::getName));
	}

	@Test
	void theTypesAreTheListedOnes() throws IOException {
		Listing.compare("types.txt", lines());
	}

	@Test
	void noSignatureShowsWhatMayChange() {
		assertThat(lines()).noneMatch((line) -> line.matches(
				".*(\\.internal\\.|io\\.lettuce|io\\.netty|org\\.luaj|springframework\\.data\\.redis\\.stream).*"));
	}

	@Test
	void noTypeIsARecordWhichCouldNotGrow() {
		assertThat(types).isNotEmpty().noneMatch(Class::isRecord);
	}

	@Test
	void thePropertiesAreTheListedOnes() throws IOException {
		List<String> lines = new ArrayList<>();
		for (Resource file : resources("META-INF/spring-configuration-metadata.json")) {
			for (JsonNode property : JsonMapper.shared().readTree(file.getContentAsByteArray()).path("properties")) {
				String name = property.get("name").asString();
				if (name.matches("(.*\\.)?sluice\\..*")) {
					lines.add(name + " " + valuesOf(property.get("type").asString())
							+ (property.has("defaultValue") ? " = " + property.get("defaultValue").asString() : ""));
				}
			}
		}
		Listing.compare("properties.txt", lines.stream().sorted().toList());
	}

	/** Users see an enum's constants and not its class, which may be internal. */
	private static String valuesOf(String type) {
		Object[] constants = ClassUtils.isPresent(type, null)
				? ClassUtils.resolveClassName(type, null).getEnumConstants() : null;
		return (constants != null) ? List.of(constants).toString() : type.replaceAll("[\\w.]+[.$]", "");
	}

	private static List<String> lines() {
		return types.stream().flatMap(Declarations::of).toList();
	}

	private static boolean isVisible(Class<?> type) {
		return type == null || (Modifier.isPublic(type.getModifiers()) && isVisible(type.getEnclosingClass()));
	}

	private static Resource[] resources(String pattern) throws IOException {
		return new PathMatchingResourcePatternResolver().getResources("classpath*:" + pattern);
	}

}
