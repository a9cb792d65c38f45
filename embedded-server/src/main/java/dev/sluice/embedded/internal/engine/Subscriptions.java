package dev.sluice.embedded.internal.engine;

import dev.sluice.embedded.internal.data.Bytes;

/** Who listens to which Pub/Sub channels and patterns. */
public final class Subscriptions {

	private final Interests<Bytes> channels = new Interests<>(Bytes::length);

	private final Interests<Bytes> patterns = new Interests<>(Bytes::length);

	public Interests<Bytes> channels() {
		return this.channels;
	}

	public Interests<Bytes> patterns() {
		return this.patterns;
	}

	public int countOf(Session session) {
		return this.channels.topicsOf(session).size() + this.patterns.topicsOf(session).size();
	}

	/** Whether the session may only subscribe, unsubscribe and ping. */
	public boolean confines(Session session) {
		return !session.reply().isResp3() && countOf(session) > 0;
	}

	long memoryOf(Session session) {
		return this.channels.memoryOf(session) + this.patterns.memoryOf(session);
	}

	public void removeAll(Session session) {
		this.channels.removeAll(session);
		this.patterns.removeAll(session);
	}

}
