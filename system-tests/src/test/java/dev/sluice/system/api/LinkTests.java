package dev.sluice.system.api;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

class LinkTests {

	private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\\)");

	@ParameterizedTest
	@MethodSource("pages")
	void relativeLinksAndAnchorsResolve(Path page) throws IOException {
		assertThat(RELATIVE_LINK.matcher(prose(page)).results()).allSatisfy((link) -> {
			Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
			assertThat(target).as(page.toString()).exists();
			if (link.group(2) != null) {
				assertThat(anchors(target)).as("%s, from %s", target, page).contains(link.group(2));
			}
		});
	}

	static List<Path> pages() throws IOException {
		try (Stream<Path> root = Files.list(Path.of("..")); Stream<Path> docs = Files.list(Path.of("../docs"))) {
			return Stream.concat(root, docs).filter((file) -> file.toString().endsWith(".md")).sorted().toList();
		}
	}

	/** Names the headings as GitHub does. */
	private static Stream<String> anchors(Path page) throws IOException {
		return prose(page).lines()
			.filter((line) -> line.startsWith("#"))
			.map((line) -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\p{L}\\p{N} _-]", "").replace(' ', '-'));
	}

	private static String prose(Path page) throws IOException {
		return Files.readString(page).replaceAll("(?s)```.*?```", "");
	}

}
