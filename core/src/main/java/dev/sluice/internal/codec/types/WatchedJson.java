package dev.sluice.internal.codec.types;

import java.util.AbstractMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * The JSON that upcasters change. It notes whether they have used anything that was
 * stored, or only added to it. An instance belongs to one thread.
 */
final class WatchedJson extends AbstractMap<String, @Nullable Object> {

	private final Map<String, @Nullable Object> json;

	private final Set<String> stored;

	private boolean used;

	WatchedJson(Map<String, @Nullable Object> json) {
		this.json = json;
		this.stored = new LinkedHashSet<>(json.keySet());
	}

	/** Returns the stored names, if no step has looked at any of them. */
	@Nullable Set<String> unused() {
		return this.used ? null : this.stored;
	}

	@Override
	public boolean containsKey(@Nullable Object name) {
		this.used |= this.stored.contains(name);
		return this.json.containsKey(name);
	}

	@Override
	public @Nullable Object get(@Nullable Object name) {
		this.used |= this.stored.contains(name);
		return this.json.get(name);
	}

	@Override
	public @Nullable Object put(String name, @Nullable Object value) {
		this.used |= this.stored.contains(name);
		return this.json.put(name, value);
	}

	@Override
	public @Nullable Object remove(@Nullable Object name) {
		this.used |= this.stored.contains(name);
		return this.json.remove(name);
	}

	@Override
	public Set<Map.Entry<String, @Nullable Object>> entrySet() {
		this.used = true;
		return this.json.entrySet();
	}

}
