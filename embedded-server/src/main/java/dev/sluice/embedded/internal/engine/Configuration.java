package dev.sluice.embedded.internal.engine;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

/** The server's settings: those it was built with, and what CONFIG SET has changed. */
public final class Configuration {

	private final long maxMemory;

	private final @Nullable String password;

	private final Map<Setting, Long> numbers = new EnumMap<>(Setting.class);

	private final Map<String, String> texts = new TreeMap<>();

	public Configuration(long maxMemory, @Nullable String password) {
		this.maxMemory = maxMemory;
		this.password = password;
		reset();
	}

	public void reset() {
		this.numbers.clear();
		this.numbers.put(Setting.MAXMEMORY, this.maxMemory);
		this.texts.putAll(Map.of("appendonly", "no", "appendfsync", "everysec", "save", "", "maxmemory-policy",
				"noeviction", "notify-keyspace-events", "", "timeout", "0"));
	}

	public long get(Setting setting) {
		Long value = this.numbers.get(setting);
		return (value != null) ? value : setting.initial();
	}

	public void set(Setting setting, long value) {
		this.numbers.put(setting, value);
	}

	/** The settings that are stored and reported, and that change nothing else. */
	public Map<String, String> texts() {
		return this.texts;
	}

	/** The limit in force. CONFIG SET can lower the one that guards the host's heap. */
	public long memoryLimit() {
		long configured = get(Setting.MAXMEMORY);
		return (configured > 0) ? Math.min(configured, this.maxMemory) : this.maxMemory;
	}

	public boolean requiresPassword() {
		return this.password != null;
	}

	public boolean accepts(byte[] password) {
		return this.password == null || MessageDigest.isEqual(password, this.password.getBytes(StandardCharsets.UTF_8));
	}

}
