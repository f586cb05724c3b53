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
		for (JsonNode part : content) {
			String partParam = param + "[" + texts.size() + "]";
			String type = JsonFields.string(part, "type", partParam);
			if (!TEXT_PARTS.contains(type)) {
				throw ApiException.unsupported(partParam + ".type", "Content of the type " + ApiException.quote(type)
						+ " is not supported: models here read text only, and no images, audio or files.");
			}
			texts.add(JsonFields.string(part, type.equals("refusal") ? "refusal" : "text", partParam));
		}
		return String.join("\n", texts);
	}

}
