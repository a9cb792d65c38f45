package dev.sluice.embedded.differential;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes seeded random commands from templates, and damages some of them. */
final class CommandGenerator {

	private static final Pattern NAME = Pattern.compile("<(\\w+)>");

	private static final Map<String, List<String>> WORDS = lines("words.txt").stream()
		.map((line) -> List.of(line.split(":? ")))
		.collect(Collectors.toMap((words) -> words.get(0), (words) -> words.subList(1, words.size())));

	private static final List<List<String>> STREAMS = templates("streams.txt");

	private static final List<List<String>> GENERAL = templates("general.txt");

	private static final List<List<String>> BLOCKING = templates("blocking.txt");

	private final SplittableRandom random;

	private int lastMillis;

	CommandGenerator(long seed) {
		this.random = new SplittableRandom(seed);
	}

	/**
	 * Steps for an empty server. Any of them can be left out without a client blocking.
	 */
	List<Step> episode(int steps) {
		List<Step> episode = new ArrayList<>();
		// After an ID in the future, generated IDs do not depend on the time
		for (String setUp : List.of("CONFIG SET stream-node-max-entries 0|3|5|100 stream-node-max-bytes 0|200|4096",
				"XADD future 99999999999999-0 a b", "XGROUP CREATE s1 g1 0 MKSTREAM",
				"XGROUP CREATE s2 g1 0 MKSTREAM")) {
			episode.add(new Step(List.of(expand(List.of(setUp.split(" "))))));
		}
		List<List<String>> templates = (this.random.nextInt(3) > 0) ? STREAMS : GENERAL;
		while (episode.size() < steps) {
			episode
				.add((this.random.nextInt(25) == 0) ? transaction(templates) : new Step(List.of(command(templates))));
		}
		return episode;
	}

	private Step transaction(List<List<String>> templates) {
		List<List<String>> commands = new ArrayList<>();
		if (this.random.nextBoolean()) {
			commands.add(expand(List.of("WATCH", "<key>", "<stream>")));
			commands.add(command(templates));
		}
		commands.add(List.of("MULTI"));
		commands.add(command(BLOCKING));
		commands.add(command(templates));
		commands.add(expand(List.of("EXEC|EXEC|EXEC|DISCARD")));
		return new Step(commands);
	}

	private List<String> command(List<List<String>> templates) {
		List<String> words = expand(pick(templates));
		if (words.size() > 1 && this.random.nextInt(8) == 0) {
			int at = this.random.nextInt(1, words.size());
			switch (this.random.nextInt(5)) {
				case 0 -> words.remove(at);
				case 1 -> words.set(at, word("<junk>"));
				case 2 -> words.add(at + 1, word("<junk>"));
				case 3 -> Collections.swap(words, at, this.random.nextInt(1, words.size()));
				default -> words.replaceAll((word) -> word.toLowerCase(Locale.ROOT));
			}
		}
		boolean incomparable = dependsOnTiming(words) || exceedsLongDouble(words) || mixesLexScores(words);
		return incomparable ? command(templates) : words;
	}

	// Damage can leave a time so short that the two servers would see it pass differently
	private static boolean dependsOnTiming(List<String> words) {
		String line = String.join(" ", words).toUpperCase(Locale.ROOT);
		return line.matches("X(AUTO)?CLAIM \\S* \\S* \\S* [1-9]\\d{0,4} .*|.* (CLAIM|IDLE) [1-9]\\d{0,4}( .*)?"
				+ "|(SETEX|EXPIRE) \\S* [1-9]\\d{0,2}( .*)?|XADD (?!FUTURE ).* \\* .*|XCFGSET .*DURATION \\d( .*)?");
	}

	// Redis rounds these sums to 64 bits, and the embedded server does not
	private static boolean exceedsLongDouble(List<String> words) {
		return words.get(0).endsWith("BYFLOAT") && words.stream().anyMatch((word) -> word.length() > 18);
	}

	// Redis leaves a range by name unspecified once the scores differ
	private static boolean mixesLexScores(List<String> words) {
		return String.join(" ", words).matches("(?i)ZADD lex (?!(0 \\S* ?)+$).*");
	}

	private List<String> expand(List<String> template) {
		List<String> words = new ArrayList<>();
		for (int i = 0; i < template.size(); i++) {
			String token = template.get(i);
			if (!token.equals("[") && !token.equals("{")) {
				words.add(word(token));
				continue;
			}
			int start = i + 1;
			for (int depth = 1; depth > 0;) {
				String inner = template.get(++i);
				depth += "[{".contains(inner) ? 1 : "]}".contains(inner) ? -1 : 0;
			}
			int times = token.equals("[") ? this.random.nextInt(2) : this.random.nextInt(1, 4);
			for (; times > 0; times--) {
				words.addAll(expand(template.subList(start, i)));
			}
		}
		return words;
	}

	private String word(String token) {
		String chosen = pick(List.of(token.split("\\|")));
		return chosen.equals("\"\"") ? ""
				: NAME.matcher(chosen).replaceAll((name) -> Matcher.quoteReplacement(named(name.group(1))));
	}

	private String named(String name) {
		return switch (name) {
			case "next" -> (this.random.nextInt(4) == 0) ? this.lastMillis + "-*" : ++this.lastMillis + "-0";
			case "recent" -> Math.max(1, this.lastMillis + 1 - this.random.nextInt(pick(List.of(6, 20, 60))))
					+ pick(List.of("-0", "-0", "-0", "", "-1"));
			case "long" -> "v".repeat(pick(List.of(63, 64, 126, 900)));
			default -> word(pick(WORDS.get(name)));
		};
	}

	private <T> T pick(List<T> choices) {
		return choices.get(this.random.nextInt(choices.size()));
	}

	private static List<List<String>> templates(String file) {
		List<List<String>> templates = new ArrayList<>();
		for (String line : lines(file)) {
			List<String> tokens = List.of(line.split(" "));
			templates.addAll(Collections.nCopies(Integer.parseInt(tokens.get(0)), tokens.subList(1, tokens.size())));
		}
		return templates;
	}

	static List<String> lines(String file) {
		try (InputStream in = CommandGenerator.class.getResourceAsStream("/differential/" + file)) {
			return new String(in.readAllBytes(), StandardCharsets.UTF_8).lines()
				.filter((line) -> !line.startsWith("#"))
				.toList();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** One command, or a whole transaction. */
	record Step(List<List<String>> commands) {
	}

}
