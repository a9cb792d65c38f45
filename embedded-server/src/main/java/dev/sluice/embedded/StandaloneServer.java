package dev.sluice.embedded;

import java.io.IOException;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;

import dev.sluice.embedded.internal.data.Numbers;
import org.jspecify.annotations.Nullable;

/** The main class of the standalone jar. */
final class StandaloneServer {

	private static final int DEFAULT_PORT = 6379;

	private static final String USAGE = """
			Options:
			  --port PORT          default 6379; 0 takes a free one
			  --bind ADDRESS       default loopback
			  --password PASSWORD  default none
			  --profile PROFILE    one of %s
			  --max-memory SIZE    such as 256MB; default a quarter of the heap"""
		.formatted(List.of(ServerProfile.values()));

	private StandaloneServer() {
	}

	public static void main(String[] arguments) throws InterruptedException {
		if (List.of(arguments).contains("--help")) {
			System.out.println(USAGE);
			return;
		}
		try (EmbeddedStreamServer server = configure(arguments).start()) {
			System.out.println("Sluice's embedded server (" + server.profile() + ") listens on " + server.host()
					+ " port " + server.port() + ". Its data lives in memory.");
			Thread.currentThread().join();
		}
		catch (IllegalArgumentException | IllegalStateException | IOException ex) {
			System.err.println(ex.getMessage() + System.lineSeparator() + USAGE);
			System.exit(2);
		}
	}

	static EmbeddedStreamServer configure(String... arguments) throws IOException {
		EmbeddedStreamServer.Builder builder = EmbeddedStreamServer.builder().port(DEFAULT_PORT);
		for (int i = 0; i < arguments.length; i++) {
			String[] option = arguments[i].split("=", 2);
			if (option.length == 1 && i + 1 == arguments.length) {
				throw new IllegalArgumentException("No value follows " + option[0]);
			}
			String value = (option.length == 2) ? option[1] : arguments[++i];
			switch (option[0]) {
				case "--port" ->
					builder.port(valid(option[0], value, value.matches("\\d{1,5}") ? Integer.valueOf(value) : null));
				case "--bind" -> builder.bindAddress(InetAddress.getByName(value));
				case "--password" -> builder.password(value);
				case "--profile" -> builder.profile(valid(option[0], value, profile(value)));
				case "--max-memory" -> builder.maxMemory(valid(option[0], value, Numbers.parseSize(value)));
				default -> throw new IllegalArgumentException("Unknown option " + option[0]);
			}
		}
		return builder.build();
	}

	private static @Nullable ServerProfile profile(String text) {
		String name = text.replaceAll("[-.]", "_");
		return Arrays.stream(ServerProfile.values())
			.filter((profile) -> profile.name().equalsIgnoreCase(name))
			.findAny()
			.orElse(null);
	}

	private static <T> T valid(String option, String text, @Nullable T value) {
		if (value == null) {
			throw new IllegalArgumentException("'" + text + "' is not a valid value for " + option);
		}
		return value;
	}

}
