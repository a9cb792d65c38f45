package dev.sluice.listener.internal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

import dev.sluice.OnUnwantedType;
import dev.sluice.internal.codec.ConversionErrors;
import dev.sluice.internal.codec.EntryFormat;
import dev.sluice.internal.codec.PayloadReader;
import dev.sluice.internal.spi.Delivery;
import org.jspecify.annotations.Nullable;

import org.springframework.messaging.converter.MessageConversionException;

/**
 * Chooses the method and the payload class for an entry, by the bytes of its type name.
 */
final class TypeRouter {

	private final @Nullable Route everything;

	private final Map<ByteBuffer, Route> routes = new HashMap<>();

	private final Map<String, EntryFormat> formats;

	private final OnUnwantedType onUnwanted;

	/**
	 * Creates a router.
	 * @param everything the route of a lone method that takes every entry
	 * @param formats by the stream's name
	 */
	TypeRouter(@Nullable Route everything, Map<String, Route> routes, Map<String, EntryFormat> formats,
			OnUnwantedType onUnwanted) {
		this.everything = everything;
		routes.forEach((name, route) -> this.routes.put(ByteBuffer.wrap(name.getBytes(StandardCharsets.UTF_8)), route));
		this.formats = formats;
		this.onUnwanted = onUnwanted;
	}

	/**
	 * Returns an entry's route, or settles an unwanted entry and returns {@code null}.
	 */
	@Nullable Route route(Delivery delivery) {
		if (this.everything != null) {
			return this.everything;
		}
		EntryFormat format = Objects.requireNonNull(this.formats.get(delivery.stream()));
		byte[] type = format.type(delivery.entry());
		if (type == null || type.length == 0) {
			throw new MessageConversionException("The entry has no type name in the field '" + format.typeField()
					+ "', by which this listener chooses how to read it");
		}
		Route route = this.routes.get(ByteBuffer.wrap(type));
		if (route == null && this.onUnwanted == OnUnwantedType.SKIP) {
			delivery.skip();
		}
		else if (route == null) {
			delivery
				.reject("No method wants the type " + ConversionErrors.quote(new String(type, StandardCharsets.UTF_8)));
		}
		return route;
	}

	/** Where entries of one type go. */
	record Route(BoundMethod method, PayloadReader reader) {
	}

}
