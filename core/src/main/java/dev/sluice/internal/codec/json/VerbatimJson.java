package dev.sluice.internal.codec.json;

import java.nio.charset.StandardCharsets;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/**
 * Reads JSON as a tree that can be rearranged and written again without changing how any
 * number is spelt.
 */
public final class VerbatimJson {

	private VerbatimJson() {
	}

	/** Reads the value at the parser's current token. Its numbers are raw values. */
	public static JsonNode read(JsonParser parser) {
		JsonNodeFactory nodes = JsonNodeFactory.instance;
		if (parser.hasToken(JsonToken.START_OBJECT)) {
			ObjectNode object = nodes.objectNode();
			for (String name = parser.nextName(); name != null; name = parser.nextName()) {
				parser.nextToken();
				object.set(name, read(parser));
			}
			return object;
		}
		if (parser.hasToken(JsonToken.START_ARRAY)) {
			ArrayNode array = nodes.arrayNode();
			while (parser.nextToken() != JsonToken.END_ARRAY) {
				array.add(read(parser));
			}
			return array;
		}
		if (parser.hasToken(JsonToken.VALUE_NULL)) {
			return nodes.nullNode();
		}
		return parser.hasToken(JsonToken.VALUE_STRING) ? nodes.stringNode(parser.getString())
				: nodes.rawValueNode(new RawValue(parser.getString()));
	}

	/** Returns {@code null} unless the bytes are exactly one JSON value. */
	public static @Nullable JsonNode read(byte[] json) {
		try (JsonParser parser = JsonMapper.shared().createParser(json)) {
			JsonNode value = (parser.nextToken() != null) ? read(parser) : null;
			return (parser.nextToken() == null) ? value : null;
		}
		catch (JacksonException ex) {
			return null;
		}
	}

	public static byte[] write(JsonNode value) {
		return JsonMapper.shared().writeValueAsBytes(value);
	}

	/** Returns a string's own text, and any other value as JSON. */
	public static byte[] text(JsonNode value) {
		return value.isString() ? value.stringValue().getBytes(StandardCharsets.UTF_8) : write(value);
	}

}
