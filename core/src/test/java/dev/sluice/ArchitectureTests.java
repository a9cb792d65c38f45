package dev.sluice;

import java.util.List;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

class ArchitectureTests {

	/** From the top down: a layer may use only those after it. */
	private static final List<List<String>> LAYERS = List.of(
			List.of("dev.sluice.eventstore..", "dev.sluice.jdbc..", "dev.sluice.admin..", "dev.sluice.observation.."),
			List.of("dev.sluice.listener.."),
			List.of("dev.sluice.internal.consumer..", "dev.sluice.internal.producer..",
					"dev.sluice.internal.retention.."),
			List.of("dev.sluice.internal.codec..", "dev.sluice.internal.staging.."),
			List.of("dev.sluice.internal.redis.."),
			List.of("dev.sluice.internal.spi..", "dev.sluice.internal.context.."), List.of("dev.sluice.transaction"),
			List.of("dev.sluice"));

	private static final JavaClasses CORE = new ClassFileImporter()
		.withImportOption(new ImportOption.DoNotIncludeTests())
		.importUrl(StreamListener.class.getProtectionDomain().getCodeSource().getLocation());

	@Test
	void dependenciesPointDownTheLayers() {
		for (int layer = 1; layer < LAYERS.size(); layer++) {
			noClasses().that()
				.resideInAnyPackage(packages(layer, layer + 1))
				.should()
				.dependOnClassesThat()
				.resideInAnyPackage(packages(0, layer))
				.check(CORE);
		}
	}

	@Test
	void everyClassIsInALayer() {
		noClasses().should().resideOutsideOfPackages(packages(0, LAYERS.size())).check(CORE);
	}

	@Test
	void onlyOnePackageKnowsLettuce() {
		noClasses().that()
			.resideOutsideOfPackage("dev.sluice.internal.redis..")
			.should()
			.dependOnClassesThat()
			.resideInAnyPackage("io.lettuce..", "io.netty..")
			.check(CORE);
	}

	@Test
	void coreKnowsNeitherBootNorTheEmbeddedServer() {
		noClasses().should()
			.dependOnClassesThat()
			.resideInAnyPackage("org.springframework.boot..", "dev.sluice.embedded..",
					"org.springframework.data.redis.stream..")
			.check(CORE);
	}

	private static String[] packages(int from, int to) {
		return LAYERS.subList(from, to).stream().flatMap(List::stream).toArray(String[]::new);
	}

}
