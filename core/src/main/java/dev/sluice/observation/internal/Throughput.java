package dev.sluice.observation.internal;

import java.util.OptionalLong;

/** Knows how much this instance has handled. */
@FunctionalInterface
public interface Throughput {

	Throughput UNKNOWN = (stream, group) -> OptionalLong.empty();

	/** Returns the entries acknowledged so far, or nothing if they are not counted. */
	OptionalLong handled(String stream, String group);

}
