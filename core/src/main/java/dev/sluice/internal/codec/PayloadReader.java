package dev.sluice.internal.codec;

import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import com.fasterxml.jackson.annotation.JsonView;
import dev.sluice.internal.spi.Entry;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

import org.springframework.core.MethodParameter;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.converter.CompositeMessageConverter;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.converter.MessageConverter;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.util.InvalidMimeTypeException;
import org.springframework.util.MimeTypeUtils;

/**
 * Reads entries as one Java type, with all that depends on the type worked out once.
 * {@code byte[]}, {@code String} and {@code Object} get the body as it is; for any other
 * type the application's converters are asked before it is read as JSON. Thread-safe.
 */
public final class PayloadReader {

	private final JsonMapper mapper;

	private final JavaType type;

	private final @Nullable CompositeMessageConverter converters;

	private final @Nullable MethodParameter parameter;

	private final ObjectReader json;

	private final PayloadShape shape;

	private final FlatFields flatFields;

	/** How a JSON object starts whose first name is one that binds. */
	private final List<byte[]> knownOpenings;

	/**
	 * Creates a reader.
	 * @param parameter the hint for converters, nested so that it names {@code type}
	 */
	public PayloadReader(Type type, @Nullable MethodParameter parameter, JsonMapper mapper,
			List<MessageConverter> converters) {
		this.mapper = mapper;
		this.type = mapper.constructType(type);
		this.converters = converters.isEmpty() ? null : new CompositeMessageConverter(converters);
		this.parameter = parameter;
		JsonView view = (parameter != null) ? parameter.getParameterAnnotation(JsonView.class) : null;
		ObjectReader reader = mapper.readerFor(this.type).withHandler(new Spellings(mapper));
		this.json = (view != null && view.value().length > 0) ? reader.withView(view.value()[0]) : reader;
		this.shape = new PayloadShape(mapper, this.type);
		this.flatFields = new FlatFields(mapper, this.shape);
		this.knownOpenings = this.shape.names()
			.stream()
			.map((name) -> ("{\"" + name + "\"").getBytes(StandardCharsets.UTF_8))
			.toList();
	}

	/** Returns whether the type has a property of this name, in any letter case. */
	public boolean hasProperty(String name) {
		return this.shape.spelling(name) != null;
	}

	/**
	 * Reads an entry's payload.
	 * @param headers called only if the application has converters
	 * @throws MessageConversionException naming the field, and quoting no value
	 */
	public Object read(Entry entry, EntryFormat format, Supplier<Map<String, Object>> headers) {
		byte[] body = format.body(entry);
		try {
			return (body != null) ? readBody(body, format, headers) : readFlat(entry, format, headers);
		}
		catch (JacksonException ex) {
			throw unreadable(body, format, ConversionErrors.describe(ex));
		}
	}

	private Object readBody(byte[] body, EntryFormat format, Supplier<Map<String, Object>> headers) {
		if (this.shape.is(byte[].class) || this.shape.is(Object.class)) {
			// A method may change its array, and a dead letter must have the original
			return body.clone();
		}
		if (this.shape.is(String.class)) {
			if (EntryFormat.textOrBytes(body) instanceof String text) {
				return text;
			}
			throw unreadable(body, format, "it is not text in UTF-8. Take it as byte[]");
		}
		Object converted = (this.converters != null) ? convert(this.converters, body.clone(), headers.get()) : null;
		if (converted != null) {
			return converted;
		}
		Object payload = this.json.readValue(body);
		if (payload == null) {
			throw unreadable(body, format, "it is null");
		}
		if (this.shape.isClosed() && !opensWithKnownName(body)) {
			List<String> names = namesIfNoneBinds(body);
			if (names != null) {
				throw unreadable(body, format, noMatch(names));
			}
		}
		return payload;
	}

	private Object readFlat(Entry entry, EntryFormat format, Supplier<Map<String, Object>> headers) {
		Map<String, byte[]> data = EntryFormat.data(entry);
		if (this.shape.is(Object.class)) {
			Map<String, Object> fields = new LinkedHashMap<>();
			data.forEach((name, value) -> fields.put(name, EntryFormat.textOrBytes(value)));
			return fields;
		}
		if (this.shape.is(byte[].class)) {
			throw unreadable(null, format, "its fields are " + ConversionErrors.quote(data.keySet()) + advice(format));
		}
		ObjectNode tree = this.flatFields.toTree(data);
		if (this.shape.is(String.class)) {
			return this.mapper.writeValueAsString(tree);
		}
		if (this.shape.isClosed() && tree.propertyNames().stream().noneMatch(this.shape::binds)) {
			throw unreadable(null, format, noMatch(data.keySet()) + advice(format));
		}
		Object payload = null;
		if (this.converters != null) {
			Map<String, Object> asJson = new HashMap<>(headers.get());
			asJson.put(MessageHeaders.CONTENT_TYPE, MimeTypeUtils.APPLICATION_JSON_VALUE);
			payload = convert(this.converters, this.mapper.writeValueAsBytes(tree), asJson);
		}
		payload = (payload != null) ? payload : this.json.readValue(tree);
		if (payload == null) {
			throw unreadable(null, format, "it was read as null");
		}
		return payload;
	}

	private @Nullable Object convert(CompositeMessageConverter converters, byte[] body, Map<String, Object> headers) {
		Message<byte[]> message = new GenericMessage<>(body, headers);
		try {
			return converters.fromMessage(message, this.type.getRawClass(), this.parameter);
		}
		catch (InvalidMimeTypeException ex) {
			throw new MessageConversionException("The entry's content type is no MIME type");
		}
		catch (MessageConversionException ex) {
			throw (ex.getCause() instanceof JacksonException quotingValues) ? quotingValues : ex;
		}
	}

	private boolean opensWithKnownName(byte[] body) {
		for (byte[] opening : this.knownOpenings) {
			if (body.length >= opening.length && Arrays.equals(body, 0, opening.length, opening, 0, opening.length)) {
				return true;
			}
		}
		return false;
	}

	/** Returns the names of a JSON object in which none binds, or else {@code null}. */
	private @Nullable List<String> namesIfNoneBinds(byte[] body) {
		if (this.json.isEnabled(DeserializationFeature.UNWRAP_ROOT_VALUE)) {
			return null;
		}
		try (JsonParser parser = this.json.createParser(body)) {
			if (parser.nextToken() != JsonToken.START_OBJECT) {
				return null;
			}
			List<String> names = new ArrayList<>();
			for (String name = parser.nextName(); name != null; name = parser.nextName()) {
				if (this.shape.binds(name)) {
					return null;
				}
				names.add(name);
				parser.nextToken();
				parser.skipChildren();
			}
			return names;
		}
	}

	private String noMatch(Collection<String> names) {
		return "none of " + ConversionErrors.quote(names) + " is one of the properties "
				+ ConversionErrors.quote(this.shape.names());
	}

	private static String advice(EntryFormat format) {
		return ". If its body is in another field than '" + format.bodyField()
				+ "', set the stream's format.body-field";
	}

	private MessageConversionException unreadable(byte @Nullable [] body, EntryFormat format, String why) {
		String source = (body != null) ? "the field '" + format.bodyField() + "'" : "the flat entry";
		return new MessageConversionException(
				"Cannot read " + source + " as " + this.type.getRawClass().getSimpleName() + ": " + why);
	}

}
