package dev.sluice.internal.codec.json;

import java.util.Calendar;
import java.util.Date;
import java.util.Set;

import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;

/** Refuses as a map's key what is refused as a value of the same type. */
final class ExactKeys extends KeyDeserializer {

	private static final Set<Class<?>> TYPES = Set.of(Byte.class, Float.class, Double.class, Date.class, Calendar.class,
			Class.class);

	private final KeyDeserializer jacksons;

	private final JavaType type;

	ExactKeys(KeyDeserializer jacksons, JavaType type) {
		this.jacksons = jacksons;
		this.type = type;
	}

	/** Returns whether Jackson may read a key of this type as something else. */
	static boolean guards(Class<?> type) {
		return TYPES.contains(type);
	}

	@Override
	public Object deserializeKey(String key, DeserializationContext context) {
		ValueDeserializer<?> values = context.findContextualValueDeserializer(this.type, null);
		boolean ownNumbers = context.isEnabled(DateTimeFeature.WRITE_DATE_KEYS_AS_TIMESTAMPS);
		if (values instanceof ExactNumbers || values instanceof ExactNames
				|| (values instanceof ExactTimes && !ownNumbers)) {
			Tokens.read(context.getNodeFactory().stringNode(key), values, context);
		}
		return this.jacksons.deserializeKey(key, context);
	}

}
