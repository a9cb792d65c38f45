package dev.sluice.observation.internal;

import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Bounds the values of the tags {@code stream} and {@code group}. The first to be seen
 * keep their names for good, and all later ones share one value. Thread-safe.
 */
public final class TagNames {

	static final String OTHER = "_other";

	static final String BROADCAST = "_broadcast";

	private static final Log logger = LogFactory.getLog(TagNames.class);

	private final Quota<String> streams;

	private final Quota<Group> groups;

	/**
	 * Creates the bounds.
	 * @param preferred streams that keep their names before any other
	 */
	public TagNames(int maxStreams, int maxGroups, Collection<String> preferred) {
		this.streams = new Quota<>(maxStreams, "streams");
		this.groups = new Quota<>(maxGroups, "groups");
		preferred.stream().sorted().forEach(this::stream);
	}

	boolean isNamed(String stream) {
		return this.streams.admits(stream);
	}

	String stream(String stream) {
		return isNamed(stream) ? stream : OTHER;
	}

	Group group(String stream, String group) {
		Group named = new Group(stream(stream), group);
		return this.groups.admits(named) ? named : new Group(named.stream(), OTHER);
	}

	/** The tag values of one group, or of several that share them. */
	record Group(String stream, String group) {
	}

	private static final class Quota<T> {

		private final Set<T> admitted = ConcurrentHashMap.newKeySet();

		private final int max;

		private final String kind;

		private volatile boolean exceeded;

		Quota(int max, String kind) {
			this.max = max;
			this.kind = kind;
		}

		boolean admits(T name) {
			return this.exceeded ? this.admitted.contains(name) : (this.admitted.contains(name) || admit(name));
		}

		private synchronized boolean admit(T name) {
			if (this.admitted.size() < this.max) {
				this.admitted.add(name);
			}
			else if (!this.exceeded && !this.admitted.contains(name)) {
				this.exceeded = true;
				logger.info("More than " + this.max + " " + this.kind + " are in use, so the meters of further ones are"
						+ " tagged '" + OTHER + "'. Raise sluice.metrics.max-" + this.kind + " to tell them apart.");
			}
			return this.admitted.contains(name);
		}

	}

}
