package dev.sluice.embedded.internal.engine;

import java.util.HashSet;
import java.util.Set;

import dev.sluice.embedded.internal.data.Bytes;

/** The keys under WATCH, and the sessions whose keys have changed since. */
public final class Watches {

	private final Interests<DatabaseKey> watched = new Interests<>(DatabaseKey::length);

	private final Set<Session> disturbed = new HashSet<>();

	public void watch(Session session, Bytes key) {
		this.watched.add(session, new DatabaseKey(session.database(), key));
	}

	/** Ends a session's watches, and returns whether all its keys stayed unchanged. */
	public boolean release(Session session) {
		this.watched.removeAll(session);
		return !this.disturbed.remove(session);
	}

	long memoryOf(Session session) {
		return this.watched.memoryOf(session);
	}

	void changed(int database, Bytes key) {
		if (!this.watched.isEmpty()) {
			this.disturbed.addAll(this.watched.sessionsOf(new DatabaseKey(database, key)));
		}
	}

}
