package dev.sluice.embedded.internal.engine;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which sessions care about which topics, found from either side in arrival order. */
public final class Interests<T> {

	private final Map<T, Set<Session>> sessions = new LinkedHashMap<>();

	private final Map<Session, Set<T>> topics = new HashMap<>();

	public void add(Session session, T topic) {
		this.sessions.computeIfAbsent(topic, (key) -> new LinkedHashSet<>()).add(session);
		this.topics.computeIfAbsent(session, (key) -> new LinkedHashSet<>()).add(topic);
	}

	public void remove(Session session, T topic) {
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

	public boolean isEmpty() {
		return this.sessions.isEmpty();
	}

}
