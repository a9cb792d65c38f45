package dev.sluice.system.api;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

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
	}

	@Test
	void noSignatureShowsWhatMayChange() {
		assertThat(types.stream().flatMap(PublicApiTests::signatures)).isNotEmpty()
			.noneMatch((line) -> line.matches(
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

	private static Stream<String> signatures(Class<?> type) {
		Stream<String> parents = Stream
			.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
			.map((parent) -> type.toGenericString() + " is a " + parent.getTypeName());
		Stream<String> members = Stream
			.of(Stream.of(type.getDeclaredFields()).map(Field::toGenericString),
					Stream.of(type.getDeclaredConstructors()).map(Executable::toGenericString),
					Stream.of(type.getDeclaredMethods()).map(Executable::toGenericString))
			.flatMap((signatures) -> signatures.filter((signature) -> signature.matches("(public|protected) .*")));
		return Stream.of(Stream.of(type.toGenericString()), parents, members).flatMap(Function.identity());
	}

	private static boolean isVisible(Class<?> type) {
		return type == null || (Modifier.isPublic(type.getModifiers()) && isVisible(type.getEnclosingClass()));
	}

	private static Resource[] resources(String pattern) throws IOException {
		return new PathMatchingResourcePatternResolver().getResources("classpath*:" + pattern);
	}

}
