package dev.sluice.observation;

import dev.sluice.EntryId;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import org.jspecify.annotations.Nullable;

/** The attributes that sending and processing share. */
final class MessagingKeys {

	private MessagingKeys() {
	}

	static KeyValues operation(String operation) {
		return KeyValues.of("messaging.system", "redis", "messaging.operation.name", operation,
				"messaging.operation.type", operation);
	}

	/** The stream is of high cardinality, since there may be one for each tenant. */
	static KeyValues message(Observation.Context context, String stream, @Nullable EntryId id) {
		Throwable error = context.getError();
		return KeyValues.of("messaging.destination.name", stream)
			.and(ifPresent("messaging.message.id", id))
			.and(ifPresent("error.type", (error != null) ? error.getClass().getName() : null));
	}

	static KeyValues ifPresent(String key, @Nullable Object value) {
		return (value != null) ? KeyValues.of(key, value.toString()) : KeyValues.empty();
	}

}
