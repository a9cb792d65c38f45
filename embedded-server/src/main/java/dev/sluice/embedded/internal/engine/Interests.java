package dev.sluice.embedded.internal.engine;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Which sessions care about which topics, found from either side in arrival order. */
public final class Interests<T> {

	private static final int OVERHEAD = 300;

	private final Map<T, Set<Session>> sessions = new LinkedHashMap<>();

	private final Map<Session, Set<T>> topics = new HashMap<>();

	private final Map<Session, Long> memory = new HashMap<>();

	private final ToLongFunction<T> length;

	Interests(ToLongFunction<T> length) {
		this.length = length;
	}

	public void add(Session session, T topic) {
		if (this.sessions.computeIfAbsent(topic, (key) -> new LinkedHashSet<>()).add(session)) {
			account(session, topic, 1);
		}
		this.topics.computeIfAbsent(session, (key) -> new LinkedHashSet<>()).add(topic);
	}

	public void remove(Session session, T topic) {
		if (topicsOf(session).contains(topic)) {
			account(session, topic, -1);
		}
		this.sessions.computeIfPresent(topic, (key, set) -> (set.remove(session) && set.isEmpty()) ? null : set);
		this.topics.computeIfPresent(session, (key, set) -> (set.remove(topic) && set.isEmpty()) ? null : set);
	}

	public void removeAll(Session session) {
		List.copyOf(topicsOf(session)).forEach((topic) -> remove(session, topic));
	}

	public Set<Session> sessionsOf(T topic) {
		return this.sessions.getOrDefault(topic, Set.of());
	}

	public Set<T> topicsOf(Session session) {
		return this.topics.getOrDefault(session, Set.of());
	}

	public Set<T> topics() {
		return this.sessions.keySet();
	}

	long memoryOf(Session session) {
		return this.memory.getOrDefault(session, 0L);
	}

	private void account(Session session, T topic, int sign) {
		this.memory.merge(session, sign * (OVERHEAD + this.length.applyAsLong(topic)),
				(held, change) -> (held + change != 0) ? held + change : null);
	}

	public boolean isEmpty() {
		return this.sessions.isEmpty();
	}

}
