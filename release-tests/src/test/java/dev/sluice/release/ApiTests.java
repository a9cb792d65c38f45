package dev.sluice.release;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** Compares the jars of all published modules with the release's. */
@Tag("api")
class ApiTests {

	@Test
	void theBreaksAreTheListedOnes() throws IOException {
		List<String> listed = Files.readAllLines(Path.of("../api/breaks.txt"))
			.stream()
			.filter((line) -> !line.isBlank() && !line.startsWith("#"))
			.toList();
		List<String> found = ApiBreaks.between(released(), today());
		assertThat(found)
			.as("The breaks since the release. If they are meant, put them into api/breaks.txt and CHANGELOG.md:%n%s%n",
					String.join("\n", found))
			.containsExactlyInAnyOrderElementsOf(listed);
	}

	@Test
	void everyPublishedModuleIsComparedAndNothingInternal() throws IOException {
		assertThat(ApiBreaks.between(released(), List.of()))
			.contains("dev.sluice.StreamTemplate CLASS_REMOVED", "dev.sluice.test.StreamTester CLASS_REMOVED",
					"dev.sluice.autoconfigure.SluiceAutoConfiguration CLASS_REMOVED",
					"dev.sluice.embedded.EmbeddedStreamServer CLASS_REMOVED")
			.noneMatch((line) -> line.contains("internal"));
	}

	private static List<Path> released() throws IOException {
		try (Stream<Path> files = Files.walk(Version.releaseFolder(), 3)) {
			return files.filter(ApiTests::isPublished).toList();
		}
	}

	private static List<Path> today() {
		return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
			.map(Path::of)
			.filter(ApiTests::isPublished)
			.toList();
	}

	private static boolean isPublished(Path file) {
		return file.getFileName().toString().matches("sluice-(?!testbed).*(?<!standalone)\\.jar");
	}

}
