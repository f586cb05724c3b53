package dev.formwork.constraint.confidence;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * One scalar of a JSON text, and where it stands there, in chars.
 *
 * @param memberStart the offset of its key, or its own if it has none
 * @param isLast whether no other member or item follows it in its container
 * @param string its text if it is a string, or else null
 */
record Scalar(String pointer, int memberStart, int start, int end, boolean isLast, @Nullable String string) {

	/** A grammar lets through nesting, keys and numbers beyond Jackson's usual limits. */
	static final JsonMapper JSON = JsonMapper
		.builder(JsonFactory.builder()
			.streamReadConstraints(StreamReadConstraints.builder()
				.maxNestingDepth(Integer.MAX_VALUE)
				.maxNameLength(Integer.MAX_VALUE)
				.maxNumberLength(Integer.MAX_VALUE)
				.build())
			.build())
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	/** In the order of the text. A truncated text gives those that are whole. */
	static List<Scalar> allIn(String json) {
		List<Scalar> scalars = new ArrayList<>();
		try (JsonParser parser = JSON.createParser(json.toCharArray())) {
			int key = -1;
			for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
				int start = (int) parser.currentTokenLocation().getCharOffset();
				if (token.isScalarValue()) {
					String text = parser.getString();
					boolean isString = token == JsonToken.VALUE_STRING;
					int end = isString ? (int) parser.currentLocation().getCharOffset() : start + text.length();
					scalars
						.add(new Scalar(parser.streamReadContext().pathAsPointer().toString(), (key >= 0) ? key : start,
								start, end, !json.startsWith(",", skipWhitespace(json, end)), isString ? text : null));
				}
				key = (token == JsonToken.PROPERTY_NAME) ? start : -1;
			}
			return scalars;
		}
		catch (JacksonException truncated) {
			return scalars;
		}
	}

	static int skipWhitespace(String json, int from) {
		int at = from;
		while (at < json.length() && Bytes.isWhitespace(json.charAt(at))) {
			at++;
		}
		return at;
	}

	boolean isItem() {
		return this.memberStart == this.start && !this.pointer.isEmpty();
	}

	String containerPointer() {
		return this.pointer.substring(0, Math.max(0, this.pointer.lastIndexOf('/')));
	}

	/**
	 * A string's text or a number's digits. The words true, false and null in a message
	 * are not where such a value is from.
	 */
	Optional<String> words(String document) {
		return Character.isLetter(document.charAt(this.start)) ? Optional.empty()
				: Optional.of((this.string != null) ? this.string : json(document));
	}

	String json(String document) {
		return document.substring(this.start, this.end);
	}

}
