package dev.sluice.internal.context;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import dev.sluice.SendOptions;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

import org.springframework.messaging.Message;
import org.springframework.messaging.support.GenericMessage;

/**
 * The headers that pass from the entry being handled to what is sent meanwhile. Names are
 * compared without regard to letter case. Immutable.
 */
public final class PropagatedHeaders {

	private static final ThreadLocal<@Nullable PropagatedHeaders> CURRENT = new ThreadLocal<>();

	private final Map<String, Object> values;

	private PropagatedHeaders(Map<String, Object> values) {
		this.values = values;
	}

	/**
	 * Picks the named headers that have one value in all the entries. One that differs,
	 * or that some lack, belongs to no send in particular and is left out.
	 */
	public static PropagatedHeaders of(List<String> names, List<? extends Map<String, Object>> entries) {
		Map<String, Object> values = new HashMap<>();
		if (!entries.isEmpty()) {
			entries.get(0).forEach((name, value) -> {
				if (contains(names, name) && shared(entries, name) != null) {
					values.put(name, value);
				}
			});
		}
		return new PropagatedHeaders(values);
	}

	/**
	 * Makes these the thread's own, in place of any others, until the scope is closed.
	 */
	public ContextSnapshot.Scope open() {
		PropagatedHeaders previous = CURRENT.get();
		CURRENT.set(this);
		return () -> CURRENT.set(previous);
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

	/** Returns the current thread's, if it has any. */
	public static @Nullable PropagatedHeaders current() {
		PropagatedHeaders current = CURRENT.get();
		return (current != null && !current.values.isEmpty()) ? current : null;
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
			CURRENT.set(value);
		}

		@Override
		public void setValue() {
			CURRENT.remove();
		}

	}

}
