package dev.sluice.autoconfigure;

import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds what a misspelt name was meant to be. */
final class Spelling {

	private Spelling() {
	}

	/** Returns the candidate that the fewest edits, and at most these, lead to. */
	static Optional<String> nearest(String written, Stream<String> candidates, int maxEdits) {
		String uniform = WrittenProperty.uniform(written);
		return candidates.map((candidate) -> Map.entry(candidate, edits(uniform, WrittenProperty.uniform(candidate))))
			.filter((scored) -> scored.getValue() <= maxEdits)
			.min(Map.Entry.comparingByValue())
			.map(Map.Entry::getKey);
	}

	private static int edits(String from, String to) {
		int[] row = IntStream.rangeClosed(0, to.length()).toArray();
		for (int i = 1; i <= from.length(); i++) {
			int diagonal = row[0];
			row[0] = i;
			for (int j = 1; j <= to.length(); j++) {
				int replace = diagonal + ((from.charAt(i - 1) == to.charAt(j - 1)) ? 0 : 1);
				diagonal = row[j];
				row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
			}
		}
		return row[to.length()];
	}

}
