package dev.formwork.openai;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

import dev.formwork.support.Internal;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the content of a message, which OpenAI lets a client send in typed parts. */
@Internal
public final class ContentParts {

	private static final Set<String> TEXT_PARTS = Set.of("text", "input_text", "output_text", "reasoning_text",
			"summary_text", "refusal");

	private static final Set<String> THINKING_PARTS = Set.of("thinking", "redacted_thinking");

	private ContentParts() {
	}

	/** Content as a string, as parts, which are joined by line breaks, or absent. */
	public static String text(@Nullable JsonNode node, String param) {
		JsonNode content = JsonFields.present(node);
		if (content == null || content.isString()) {
			return (content != null) ? content.stringValue() : "";
		}
		if (!content.isArray()) {
			throw ApiException.invalid(param, "must be a string or an array of content parts");
		}
		List<String> texts = new ArrayList<>();
		for (int i = 0; i < content.size(); i++) {
			String partParam = param + "[" + i + "]";
			String type = JsonFields.string(content.get(i), "type", partParam);
			if (TEXT_PARTS.contains(type)) {
				texts.add(JsonFields.string(content.get(i), type.equals("refusal") ? "refusal" : "text", partParam));
			}
			else if (!THINKING_PARTS.contains(type)) {
				throw ApiException.notText(partParam + ".type", type);
			}
		}
		return String.join("\n", texts);
	}

	/**
	 * What the content's {@code thinking} parts say, or null if it has none. Mistral
	 * nests further parts in them.
	 */
	public static @Nullable String thinking(@Nullable JsonNode content, String param) {
		List<String> thoughts = new ArrayList<>();
		for (int i = 0; content != null && content.isArray() && i < content.size(); i++) {
			if (content.get(i).path("type").stringValue("").equals("thinking")) {
				thoughts.add(text(content.get(i).get("thinking"), param + "[" + i + "].thinking"));
			}
		}
		return thoughts.isEmpty() ? null : String.join("\n", thoughts);
	}

}
