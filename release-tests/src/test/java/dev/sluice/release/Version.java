package dev.sluice.release;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/** The versions of Sluice on which the application's one set of classes runs. */
enum Version {

	RELEASE, TODAY;

	/** Where the script "run" has built the release, and the application on it. */
	static Path releaseFolder() throws IOException {
		return Path.of(System.getProperty("sluice.release")).toRealPath();
	}

	String classPath() throws IOException {
		Path application = releaseFolder().resolve("application");
		Path module = (this == RELEASE) ? application : Path.of("").toRealPath();
		String dependencies = Files.readString(module.resolve("target/classpath"));
		for (Path jar : sluiceJars(dependencies)) {
			// Not from a Maven repository, where either version may be installed
			assertThat(jar.toRealPath().getParent().getParent()).as("the module of %s", jar)
				.hasParent(module.getParent());
		}
		return application.resolve("target/classes") + File.pathSeparator + dependencies;
	}

	private static List<Path> sluiceJars(String classPath) {
		List<Path> jars = Stream.of(classPath.split(File.pathSeparator))
			.map(Path::of)
			.filter((jar) -> jar.getFileName().toString().startsWith("sluice-"))
			.toList();
		assertThat(jars).as("Sluice's jars in %s", classPath).isNotEmpty();
		return jars;
	}

	Version other() {
		return (this == RELEASE) ? TODAY : RELEASE;
	}

	@Override
	public String toString() {
		return name().toLowerCase(Locale.ROOT);
	}

}
