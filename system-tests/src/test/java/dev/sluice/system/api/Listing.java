package dev.sluice.system.api;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/** The checked-in files that list what users may rely on. */
public final class Listing {

	/** Marks a test that calls {@link #compare}, for the profile {@code update-api}. */
	public static final String TAG = "api";

	private Listing() {
	}

	public static void compare(String name, List<String> lines) throws IOException {
		Path file = Path.of("../api", name);
		String actual = String.join("\n", lines) + "\n";
		if (Boolean.getBoolean("sluice.test.update-api")) {
			Files.writeString(file, actual);
		}
		assertThat(file).as("If this change is meant, run \"mvn test -Pupdate-api\" and commit api/%s", name)
			.hasContent(actual);
	}

}
