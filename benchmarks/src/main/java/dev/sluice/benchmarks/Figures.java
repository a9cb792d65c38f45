package dev.sluice.benchmarks;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** The values that a trial reported, by metric. */
record Figures(String name, Map<String, List<Double>> values) {

	/**
	 * Runs a trial in a new JVM. The system property {@code benchmarks.jvm} adds options,
	 * such as a flight recording's.
	 */
	static Figures of(Trial trial, String where, int port, String heap) throws IOException, InterruptedException {
		List<String> command = new ArrayList<>(List
			.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xms" + heap, "-Xmx" + heap));
		command.addAll(List.of(StringUtils.tokenizeToStringArray(System.getProperty("benchmarks.jvm", ""), " ")));
		command.addAll(List.of("-Dsluice.test.postgres=" + System.getProperty("sluice.test.postgres", ""), "-cp",
				System.getProperty("java.class.path"), Trial.class.getName(), trial.name(), String.valueOf(port)));
		Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
		Map<String, List<Double>> values = process.inputReader(StandardCharsets.UTF_8)
			.lines()
			.filter((line) -> line.startsWith(Bench.RESULT))
			.map((line) -> line.split(" "))
			.collect(Collectors.groupingBy((words) -> words[1], LinkedHashMap::new,
					Collectors.mapping((words) -> Double.valueOf(words[2]), Collectors.toList())));
		Assert.state(process.waitFor() == 0, () -> trial + " failed");
		return new Figures(trial.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ", " + where, values);
	}

	Figures and(Figures more) {
		more.values.forEach(
				(metric, values) -> this.values.computeIfAbsent(metric, (key) -> new ArrayList<>()).addAll(values));
		return this;
	}

	double median(String metric) {
		List<Double> sorted = Objects.requireNonNull(this.values.get(metric), metric).stream().sorted().toList();
		return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
	}

	double rate() {
		return median("rate");
	}

	Figures print() {
		this.values
			.forEach((metric, values) -> System.out.printf(Locale.ROOT, "  %-48s %-6s %,12.0f  (%,.0f to %,.0f)%n",
					this.name, metric, median(metric), Collections.min(values), Collections.max(values)));
		return this;
	}

}
