package dev.sluice.test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class TestingDocsTests {

	@Test
	void theExamplesOnThePageAreTestsThatRun() throws IOException {
		String tests = Files.readString(Path.of("src/test/java/dev/sluice/test/StreamTesterTests.java"));
		List<String> examples = Pattern.compile("(?s)```java(.*?)```")
			.matcher(Files.readString(Path.of("../docs/testing.md")))
			.results()
			.map((example) -> example.group(1))
			.toList();
		assertThat(examples).isNotEmpty()
			.allSatisfy((example) -> assertThat(tests).containsIgnoringWhitespaces(example));
	}

}
