package dev.sluice.embedded.internal.engine;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

import dev.sluice.embedded.internal.data.Bytes;
import dev.sluice.embedded.internal.data.Value;
import dev.sluice.embedded.internal.protocol.Reply;
import org.jspecify.annotations.Nullable;

/**
 * What a blocked call waits for.
 *
 * @param keys the keys whose change may let it finish
 * @param wakesFor tells, from what such a key now holds, whether to run the call again
 * @param timeout how long to wait in milliseconds, or 0 for ever
 * @param retryAt a time at which to run the call again although no key has changed
 * @param onTimeout writes the reply for when nothing came
 */
public record Wait(List<Bytes> keys, Predicate<@Nullable Value> wakesFor, long timeout, long retryAt,
		Consumer<Reply> onTimeout) {

	public static final long NEVER = Long.MAX_VALUE;

	/** Waits for one of the keys to hold a value of the type. */
	public static Wait forType(List<Bytes> keys, Class<? extends Value> type, long timeout) {
		return new Wait(keys, type::isInstance, timeout, NEVER, Reply::nilArray);
	}

}
