package dev.sluice.testbed;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Redis or Valkey server program on this machine.
 *
 * @param path the program
 * @param vendor "Redis" or "Valkey"
 * @param version such as "8.8.0"
 */
public record ServerBinary(Path path, String vendor, String version) {

	/** The system property that lists the binaries, separated by commas. */
	public static final String PROPERTY = "sluice.test.servers";

	private static final Pattern VERSION = Pattern.compile("(Redis|Valkey) server v=(\\d+\\.\\d+\\.\\d+)");

	private static final Map<Path, ServerBinary> known = new ConcurrentHashMap<>();

	/**
	 * The binaries that {@value #PROPERTY} names, in its order; none without it. One that
	 * is missing or does not run is a failure.
	 */
	public static List<ServerBinary> all() {
		return Arrays.stream(System.getProperty(PROPERTY, "").split(","))
			.filter((path) -> !path.isBlank())
			.map((path) -> at(Path.of(path.strip())))
			.toList();
	}

	/**
	 * The first of {@link #all()}, for a test that any real server suits.
	 */
	public static Optional<ServerBinary> first() {
		return all().stream().findFirst();
	}

	/**
	 * The first of {@link #all()} that {@link #is(String) is} the one named.
	 */
	public static Optional<ServerBinary> find(String name) {
		return all().stream().filter((binary) -> binary.is(name)).findFirst();
	}

	public static ServerBinary at(Path path) {
		return known.computeIfAbsent(path.toAbsolutePath(), ServerBinary::inspect);
	}

	private static ServerBinary inspect(Path path) {
		String output = ChildProcess.run(List.of(path.toString(), "--version"));
		Matcher matcher = VERSION.matcher(output);
		if (!matcher.find()) {
			throw new IllegalArgumentException(path + " is no Redis or Valkey server: --version gave " + output);
		}
		return new ServerBinary(path, matcher.group(1), matcher.group(2));
	}

	/**
	 * Whether a name such as "Valkey", "Redis 8" or "Redis 8.8" fits, in any letter case.
	 */
	public boolean is(String name) {
		return Pattern.matches("(?i)" + Pattern.quote(name) + "([ .].*)?", displayName());
	}

	/**
	 * Whether the vendor's own version number is at least the one given.
	 */
	public boolean isAtLeast(int major, int minor) {
		int[] numbers = Arrays.stream(this.version.split("\\.")).mapToInt(Integer::parseInt).toArray();
		return Arrays.compare(numbers, new int[] { major, minor }) >= 0;
	}

	/**
	 * Such as "Redis 8.8.0".
	 */
	public String displayName() {
		return this.vendor + " " + this.version;
	}

	public Path cli() {
		return sibling("cli");
	}

	public Path benchmark() {
		return sibling("benchmark");
	}

	private Path sibling(String tool) {
		return this.path.resolveSibling(this.vendor.toLowerCase(Locale.ROOT) + "-" + tool);
	}

	@Override
	public String toString() {
		return displayName();
	}

}
