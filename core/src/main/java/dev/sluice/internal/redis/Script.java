package dev.sluice.internal.redis;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Collectors;

import org.springframework.core.io.ClassPathResource;

/**
 * A Lua script from the class path. A connection sends its source once, and its digest
 * from then on.
 */
public final class Script {

	private final String name;

	private final byte[] source;

	private final byte[] digest;

	private Script(String name, String source) {
		this.name = name;
		this.source = source.getBytes(StandardCharsets.UTF_8);
		try {
			byte[] sha1 = MessageDigest.getInstance("SHA-1").digest(this.source);
			this.digest = HexFormat.of().formatHex(sha1).getBytes(StandardCharsets.US_ASCII);
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException(ex);
		}
	}

	/**
	 * Loads files of {@code dev/sluice/lua} as one script.
	 * @param names without {@code .lua}: files of shared functions, then the script
	 * itself
	 */
	public static Script load(String... names) {
		return new Script(names[names.length - 1],
				Arrays.stream(names).map(Script::read).collect(Collectors.joining("\n")));
	}

	private static String read(String name) {
		try {
			return new ClassPathResource("/dev/sluice/lua/" + name + ".lua", Script.class)
				.getContentAsString(StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/**
	 * Starts a call with these keys, which share a slot. The caller adds the arguments.
	 */
	public Command<Reply> call(String... keys) {
		Command<Reply> command = new Command<>("EVALSHA", Reply::decoder, this).arg(keys.length);
		for (String key : keys) {
			command.key(key);
		}
		return command;
	}

	byte[] source() {
		return this.source;
	}

	byte[] digest() {
		return this.digest;
	}

	@Override
	public String toString() {
		return this.name;
	}

}
