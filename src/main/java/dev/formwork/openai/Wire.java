package dev.formwork.openai;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the members of a request that may have several shapes. */
final class Wire {

	private static final Set<String> TEXT_PARTS = Set.of("text", "input_text", "output_text", "reasoning_text",
			"summary_text", "refusal");

	private Wire() {
	}

	/** Clients send null for members that they do not set. */
	static @Nullable JsonNode present(@Nullable JsonNode node) {
		return (node == null || node.isNull() || node.isMissingNode()) ? null : node;
	}

	static String string(JsonNode parent, String member, String parentParam) {
		JsonNode value = parent.path(member);
		if (!value.isString()) {
			throw ApiException.invalid(parentParam + "." + member, "must be a string");
		}
		return value.stringValue();
	}

	/** A string or a list of strings. */
	static List<String> strings(@Nullable JsonNode node, String param) {
		JsonNode value = present(node);
		if (value == null) {
			return List.of();
		}
		List<JsonNode> items = value.isArray() ? List.copyOf(value.values()) : List.of(value);
		if (!items.stream().allMatch(JsonNode::isString)) {
			throw ApiException.invalid(param, "must be a string or an array of strings");
		}
		return items.stream().map(JsonNode::stringValue).toList();
	}

	/** Content as a string, as parts, which are joined by line breaks, or absent. */
	static String text(@Nullable JsonNode node, String param) {
		JsonNode content = present(node);
		if (content == null || content.isString()) {
			return (content != null) ? content.stringValue() : "";
		}
		if (!content.isArray()) {
			throw ApiException.invalid(param, "must be a string or an array of content parts");
		}
		List<String> texts = new ArrayList<>();
		for (JsonNode part : content) {
			String partParam = param + "[" + texts.size() + "]";
			String type = string(part, "type", partParam);
			if (!TEXT_PARTS.contains(type)) {
				throw ApiException.unsupported(partParam + ".type", "Content of the type " + ApiException.quote(type)
						+ " is not supported: models here read text only, and no images, audio or files.");
			}
			texts.add(string(part, type.equals("refusal") ? "refusal" : "text", partParam));
		}
		return String.join("\n", texts);
	}

}
