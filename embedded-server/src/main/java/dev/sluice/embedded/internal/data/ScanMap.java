package dev.sluice.embedded.internal.data;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;

import org.jspecify.annotations.Nullable;

/**
 * A map in insertion order with stable cursors: a scan returns every element that is
 * there from its start to its end, and a page costs only its own size.
 */
public final class ScanMap<V> {

	private final Map<Bytes, Element<V>> byKey = new HashMap<>();

	private final NavigableMap<Long, Element<V>> byPosition = new TreeMap<>();

	private long lastPosition;

	public @Nullable V get(Bytes key) {
		Element<V> element = this.byKey.get(key);
		return (element != null) ? element.value : null;
	}

	public @Nullable V put(Bytes key, V value) {
		Element<V> element = this.byKey.get(key);
		if (element != null) {
			V previous = element.value;
			element.value = value;
			return previous;
		}
		element = new Element<>(key, value, ++this.lastPosition);
		this.byKey.put(key, element);
		this.byPosition.put(element.position, element);
		return null;
	}

	public @Nullable V remove(Bytes key) {
		Element<V> element = this.byKey.remove(key);
		if (element == null) {
			return null;
		}
		this.byPosition.remove(element.position);
		return element.value;
	}

	public int size() {
		return this.byKey.size();
	}

	public void forEach(BiConsumer<Bytes, V> action) {
		this.byPosition.values().forEach((element) -> action.accept(element.key, element.value));
	}

	public List<Bytes> keys() {
		List<Bytes> keys = new ArrayList<>(size());
		forEach((key, value) -> keys.add(key));
		return keys;
	}

	/** Any key of a map that is not empty. One that follows a gap is the more likely. */
	public Bytes randomKey() {
		long position = ThreadLocalRandom.current().nextLong(this.byPosition.firstKey(), this.byPosition.lastKey() + 1);
		return this.byPosition.ceilingEntry(position).getValue().key;
	}

	/**
	 * Adds one page of keys to the list, and returns the next cursor, or 0 at the end.
	 */
	public long scan(long cursor, long count, List<Bytes> page) {
		for (Element<V> element : this.byPosition.tailMap(cursor, true).values()) {
			if (page.size() >= count) {
				return element.position;
			}
			page.add(element.key);
		}
		return 0;
	}

	private static final class Element<V> {

		private final Bytes key;

		private final Long position;

		private V value;

		Element(Bytes key, V value, long position) {
			this.key = key;
			this.value = value;
			this.position = position;
		}

	}

}
