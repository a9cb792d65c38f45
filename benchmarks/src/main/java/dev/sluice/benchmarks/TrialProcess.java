package dev.sluice.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;

import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** The JVM of one trial, which runs a round each time that it is given its turn. */
final class TrialProcess {

	private final Process process;

	private final BufferedReader output;

	private final Figures figures;

	private boolean waiting;

	/**
	 * Starts the trial, and returns when it is ready for its first round. The system
	 * property {@code benchmarks.jvm} adds options, such as a flight recording's.
	 */
	TrialProcess(Trial trial, String where, int port, String heap) throws IOException {
		this(trial, where, port, heap, System.getProperty("java.class.path"));
	}

	TrialProcess(Trial trial, String where, int port, String heap, String classPath) throws IOException {
		List<String> command = new ArrayList<>(List
			.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xms" + heap, "-Xmx" + heap));
		command.addAll(List.of(StringUtils.tokenizeToStringArray(System.getProperty("benchmarks.jvm", ""), " ")));
		command.addAll(List.of("-Dsluice.test.postgres=" + System.getProperty("sluice.test.postgres", ""), "-cp",
				classPath, Trial.class.getName(), trial.name(), String.valueOf(port)));
		this.process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
		this.output = this.process.inputReader(StandardCharsets.UTF_8);
		this.figures = new Figures(trial.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ", " + where,
				new LinkedHashMap<>());
		readRound();
	}

	/**
	 * Runs the trials to their ends, one round of each in turn, so that a machine whose
	 * speed drifts favours none.
	 */
	static void alternate(TrialProcess... trials) throws IOException {
		for (boolean more = true; more;) {
			more = false;
			for (TrialProcess trial : trials) {
				if (trial.waiting) {
					trial.process.getOutputStream().write('\n');
					trial.process.getOutputStream().flush();
					trial.readRound();
					more = true;
				}
			}
		}
	}

	Figures figures() {
		return this.figures;
	}

	private void readRound() throws IOException {
		String line = this.output.readLine();
		for (; line != null && !line.equals(Bench.WAITING); line = this.output.readLine()) {
			if (line.startsWith(Bench.RESULT)) {
				String[] words = line.split(" ", -1);
				this.figures.add(words[1], Double.parseDouble(words[2]));
			}
		}
		this.waiting = line != null;
		Assert.state(this.waiting || this.process.onExit().join().exitValue() == 0,
				() -> this.figures.name() + " failed");
	}

}
