package dev.sluice.internal.codec.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.ser.std.DelegatingSerializer;
import tools.jackson.databind.util.NameTransformer;

/**
 * Has a class with {@link JsonTypeInfo} write its type ID wherever it stands. Jackson
 * goes by the declared type, which erasure makes {@code Object} in a list, a map or a
 * generic wrapper that is itself the payload.
 */
final class TypeIds extends ValueSerializerModifier {

	@Override
	public ValueSerializer<?> modifySerializer(SerializationConfig config, BeanDescription.Supplier bean,
			ValueSerializer<?> serializer) {
		return (serializer instanceof BeanSerializerBase) ? withId(config, bean, serializer) : serializer;
	}

	@Override
	public ValueSerializer<?> modifyEnumSerializer(SerializationConfig config, JavaType type,
			BeanDescription.Supplier bean, ValueSerializer<?> serializer) {
		return withId(config, bean, serializer);
	}

	private static ValueSerializer<?> withId(SerializationConfig config, BeanDescription.Supplier bean,
			ValueSerializer<?> serializer) {
		JsonTypeInfo.Value info = config.getAnnotationIntrospector()
			.findPolymorphicTypeInfo(config, bean.getClassInfo());
		boolean polymorphic = info != null && info.getIdType() != JsonTypeInfo.Id.NONE;
		return (polymorphic && Proxies.userClass(bean.getBeanClass()) == bean.getBeanClass())
				? new WithId(serializer, bean.getType()) : serializer;
	}

	private static final class WithId extends DelegatingSerializer {

		private final JavaType type;

		private volatile @Nullable TypeSerializer ids;

		WithId(ValueSerializer<?> serializer, JavaType type) {
			super(serializer);
			this.type = type;
		}

		@Override
		protected ValueSerializer<Object> newDelegatingInstance(ValueSerializer<?> serializer) {
			return new WithId(serializer, this.type);
		}

		@Override
		public ValueSerializer<?> createContextual(SerializationContext context, @Nullable BeanProperty property) {
			JsonTypeInfo own = (property != null) ? property.getAnnotation(JsonTypeInfo.class) : null;
			return (own != null) ? context.handleSecondaryContextualization(this._delegatee, property)
					: super.createContextual(context, property);
		}

		@Override
		public ValueSerializer<Object> unwrappingSerializer(NameTransformer names) {
			return this._delegatee.unwrappingSerializer(names);
		}

		/** Jackson calls this only where the declared type has told it of no ID. */
		@Override
		public void serialize(Object value, JsonGenerator json, SerializationContext context) {
			TypeSerializer ids = this.ids;
			if (ids == null) {
				ids = context.findTypeSerializer(this.type);
				this.ids = ids;
			}
			if (ids != null) {
				this._delegatee.serializeWithType(value, json, context, ids);
			}
			else {
				this._delegatee.serialize(value, json, context);
			}
		}

	}

}
