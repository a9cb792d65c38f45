package dev.sluice.system.faults;

import java.time.Duration;

import dev.sluice.testbed.ServerBinary;

import org.springframework.boot.convert.DurationStyle;

import static org.junit.jupiter.api.Assumptions.abort;

/** The size of a run, from the system properties {@code sluice.faults.*}. */
record Settings(ServerBinary server, long seed, long entries, int faults, int rate, Duration lease) {

	/** Skips the calling test if there is no real server. */
	static Settings fromSystemProperties() {
		ServerBinary first = ServerBinary.first().orElseGet(() -> abort(ServerBinary.PROPERTY + " names no server"));
		String name = property("server", first.displayName());
		ServerBinary server = ServerBinary.find(name)
			.orElseThrow(() -> new IllegalArgumentException("'" + name + "' is not among " + ServerBinary.all()));
		return new Settings(server, Long.parseLong(property("seed", "1")), Long.parseLong(property("entries", "10000")),
				Integer.parseInt(property("count", "9")), Integer.parseInt(property("rate", "1000")),
				DurationStyle.detectAndParse(property("lease", "2s")));
	}

	private static String property(String name, String fallback) {
		return System.getProperty("sluice.faults." + name, fallback);
	}

}
