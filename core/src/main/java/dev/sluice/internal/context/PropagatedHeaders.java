package dev.sluice.internal.context;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

import dev.sluice.SendOptions;
import dev.sluice.StreamTemplate;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ThreadLocalAccessor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.messaging.Message;
import org.springframework.messaging.support.GenericMessage;

/**
 * The headers that pass from the entry being handled to what is sent meanwhile. Names are
 * compared without regard to letter case. Immutable.
 */
public final class PropagatedHeaders {

	private static final ThreadLocal<@Nullable PropagatedHeaders> CURRENT = new ThreadLocal<>();

	private static final Log logger = LogFactory.getLog(StreamTemplate.class);

	private final Map<String, Object> values;

	/** The {@link Completions#depth()} up to which a thread works for their entry. */
	private final int depth;

	/** Whether it was logged that a send of their listener went without them. */
	private final AtomicBoolean reported;

	private PropagatedHeaders(Map<String, Object> values, int depth, AtomicBoolean reported) {
		this.values = values;
		this.reported = reported;
		this.depth = depth;
	}

	/**
	 * Makes these the thread's own, in place of any others, until the scope is closed.
	 */
	public ContextSnapshot.Scope open() {
		return open(0);
	}

	/** The same, and also for the callbacks of a future that the caller completes. */
	public ContextSnapshot.Scope openForCallbacks() {
		return open(1);
	}

	private ContextSnapshot.Scope open(int completions) {
		PropagatedHeaders previous = CURRENT.get();
		CURRENT.set(here(completions));
		return () -> CURRENT.set(previous);
	}

	private PropagatedHeaders here(int completions) {
		return this.values.isEmpty() ? this
				: new PropagatedHeaders(this.values, Completions.depth() + completions, this.reported);
	}

	/**
	 * Returns the payload, as a message if the thread has headers that the send lacks.
	 */
	public static Object addTo(Object payload, SendOptions options) {
		PropagatedHeaders current = current();
		if (current == null) {
			return payload;
		}
		Map<String, Object> own = (payload instanceof Message<?> message) ? message.getHeaders() : Map.of();
		Map<String, Object> headers = new HashMap<>(own);
		current.values.forEach((name, value) -> {
			if (!contains(own.keySet(), name) && !contains(options.headers().keySet(), name)) {
				headers.put(name, value);
			}
		});
		return new GenericMessage<>((payload instanceof Message<?> message) ? message.getPayload() : payload, headers);
	}

	private static boolean contains(Collection<String> names, String name) {
		return names.stream().anyMatch(name::equalsIgnoreCase);
	}

	/**
	 * Returns the current thread's, if it has any, and is not in a callback that may be
	 * another entry's.
	 */
	public static @Nullable PropagatedHeaders current() {
		PropagatedHeaders current = CURRENT.get();
		if (current == null || current.values.isEmpty()) {
			return null;
		}
		if (Completions.depth() <= current.depth) {
			return current;
		}
		if (!current.reported.getAndSet(true)) {
			logger
				.warn("A send gets no propagated headers, since it is made in a callback of a future or a sink that a "
						+ "listener has completed, and that callback may be another entry's. Give the send its headers, "
						+ "or return the value to @SendTo.");
		}
		return null;
	}

	/** Returns the value that a header has in all the entries, or else {@code null}. */
	public static @Nullable Object shared(List<? extends Map<String, Object>> entries, String name) {
		Object value = find(entries.get(0), name);
		return entries.stream().allMatch((other) -> Objects.deepEquals(value, find(other, name))) ? value : null;
	}

	/** Returns a header, in the given spelling or else in another letter case. */
	public static @Nullable Object find(Map<String, Object> headers, String name) {
		Object exact = headers.get(name);
		return (exact != null) ? exact
				: headers.keySet().stream().filter(name::equalsIgnoreCase).findFirst().map(headers::get).orElse(null);
	}

	/** The names of the headers that one listener passes on. Thread-safe. */
	public static final class Names {

		private final AtomicBoolean reported = new AtomicBoolean();

		private final List<String> names;

		public Names(List<String> names) {
			this.names = names;
		}

		public boolean isEmpty() {
			return this.names.isEmpty();
		}

		/**
		 * Picks the named headers that have one value in all the entries. One that
		 * differs, or that some lack, belongs to no send in particular and is left out.
		 */
		public PropagatedHeaders pick(List<? extends Map<String, Object>> entries) {
			Map<String, Object> values = new HashMap<>();
			if (!entries.isEmpty()) {
				entries.get(0).forEach((name, value) -> {
					if (contains(this.names, name) && shared(entries, name) != null) {
						values.put(name, value);
					}
				});
			}
			return new PropagatedHeaders(values, 0, this.reported);
		}

	}

	/** Lets Micrometer's context propagation take the headers to other threads. */
	public static final class Accessor implements ThreadLocalAccessor<PropagatedHeaders> {

		@Override
		public Object key() {
			return "sluice.headers";
		}

		@Override
		public @Nullable PropagatedHeaders getValue() {
			return CURRENT.get();
		}

		@Override
		public void setValue(PropagatedHeaders value) {
			CURRENT.set(value.here(0));
		}

		@Override
		public void restore(PropagatedHeaders previous) {
			CURRENT.set(previous);
		}

		@Override
		public void setValue() {
			CURRENT.remove();
		}

	}

}
