package dev.formwork.constraint.check;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import dev.formwork.support.Internal;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.TokenBuffer;

/**
 * A schema in a request, with what its tree no longer shows.
 *
 * @param json the schema, or a string that holds it
 * @param repeatedKeys pointers to the keys that stand twice in one object
 */
@Internal
@JsonDeserialize(using = SentSchema.Reader.class)
public record SentSchema(JsonNode json, List<String> repeatedKeys) {

	private static final int MAX_POINTER_CHARACTERS = 100_000;

	private static List<String> repeatedKeys(JsonParser parser) {
		Set<String> repeated = new LinkedHashSet<>();
		Deque<Set<String>> openObjects = new ArrayDeque<>();
		long characters = 0;
		for (JsonToken token = parser.nextToken(); token != null
				&& characters < MAX_POINTER_CHARACTERS; token = parser.nextToken()) {
			if (token == JsonToken.START_OBJECT) {
				openObjects.push(new HashSet<>());
			}
			else if (token == JsonToken.END_OBJECT) {
				openObjects.pop();
			}
			else if (token == JsonToken.PROPERTY_NAME && !openObjects.element().add(parser.currentName())) {
				String pointer = parser.streamReadContext().pathAsPointer().toString();
				characters += pointer.length();
				repeated.add(pointer);
			}
		}
		return List.copyOf(repeated);
	}

	static final class Reader extends ValueDeserializer<SentSchema> {

		@Override
		public SentSchema deserialize(JsonParser parser, DeserializationContext context) {
			if (parser.hasToken(JsonToken.VALUE_STRING)) {
				JsonNode json = context.readTree(parser);
				try (JsonParser text = JsonMapper.shared()
					.createParser(json.stringValue().replaceFirst("^\uFEFF", ""))) {
					return new SentSchema(json, repeatedKeys(text));
				}
				catch (JacksonException refusedWhenCompiled) {
					return new SentSchema(json, List.of());
				}
			}
			// A buffer of its own, so that pointers start at the schema.
			try (TokenBuffer tokens = TokenBuffer.forGeneration()) {
				tokens.copyCurrentStructure(parser);
				try (JsonParser forTree = tokens.asParser(context); JsonParser forKeys = tokens.asParser(context)) {
					return new SentSchema(context.readTree(forTree), repeatedKeys(forKeys));
				}
			}
		}

	}

}
