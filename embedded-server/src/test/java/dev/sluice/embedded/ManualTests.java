package dev.sluice.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** Keeps docs/embedded-server.md true. */
class ManualTests extends ServerTestSupport {

	@Test
	void theJavaOnThePageIsATestThatRuns() throws IOException {
		assertThat(Files.readString(Path.of("src/test/java/dev/sluice/embedded/ClientTests.java")))
			.containsIgnoringWhitespaces(find("(?s)```java(.*?)```"));
	}

	@Test
	void thePageListsExactlyTheCommandsOfTheServer() throws IOException {
		// Subcommands stand in brackets
		String table = find("(?s)## Commands\\s+(\\|.*?)\\R\\R").replaceAll("\\(.*?\\)", "");
		List<String> listed = Pattern.compile("\\b[A-Z_]{3,}\\b")
			.matcher(table)
			.results()
			.map(MatchResult::group)
			.toList();
		this.client.send("COMMAND LIST");
		assertThat(this.client.read().elements()).extracting((name) -> name.text().toUpperCase(Locale.ROOT))
			.containsExactlyInAnyOrderElementsOf(listed);
	}

	private static String find(String pattern) throws IOException {
		String page = Files.readString(Path.of("../docs/embedded-server.md"));
		return Pattern.compile(pattern).matcher(page).results().findFirst().orElseThrow().group(1);
	}

}
