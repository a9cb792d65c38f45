package dev.sluice.autoconfigure.operations;

import java.time.Duration;

import dev.sluice.SluiceConfigurationException;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of Sluice's meters.
 *
 * @param sampleInterval Pause between two rounds of asking the server for the gauges'
 * values and for its time.
 * @param maxStreams Number of streams that get a tag value of their own.
 * @param maxGroups Number of groups, over all streams, that get a tag value of their own.
 */
@ConfigurationProperties("sluice.metrics")
record MetricsProperties(@DefaultValue("10s") Duration sampleInterval, @DefaultValue("100") int maxStreams,
		@DefaultValue("250") int maxGroups) {

	MetricsProperties {
		check(sampleInterval.compareTo(Duration.ofMillis(100)) >= 0
				&& sampleInterval.compareTo(Duration.ofHours(1)) <= 0, "sample-interval", sampleInterval,
				"a duration from 100ms to 1h");
		check(maxStreams >= 1 && maxStreams <= 10_000, "max-streams", maxStreams, "a whole number from 1 to 10000");
		check(maxGroups >= 1 && maxGroups <= 100_000, "max-groups", maxGroups, "a whole number from 1 to 100000");
	}

	private static void check(boolean valid, String name, Object value, String allowed) {
		if (!valid) {
			throw new SluiceConfigurationException(
					"sluice.metrics." + name + " is '" + value + "', which is not allowed.",
					"Set it to " + allowed + ".");
		}
	}

}
