package dev.formwork.web;

import java.util.List;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the members of a request that may have several shapes. */
@Internal
public final class JsonFields {

	private JsonFields() {
	}

	/** Clients send null for members that they do not set. */
	public static @Nullable JsonNode present(@Nullable JsonNode node) {
		return (node == null || node.isNull() || node.isMissingNode()) ? null : node;
	}

	public static String string(JsonNode parent, String member, String parentParam) {
		JsonNode value = parent.path(member);
		if (!value.isString()) {
			throw ApiException.invalid(parentParam + "." + member, "must be a string");
		}
		return value.stringValue();
	}

	/** A string or a list of strings. */
	public static List<String> strings(@Nullable JsonNode node, String param) {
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

	/** Null if the member is absent. */
	public static @Nullable String optionalString(JsonNode parent, String member, String parentParam) {
		return (present(parent.get(member)) != null) ? string(parent, member, parentParam) : null;
	}

	/** For a field that is ignored unless it is {@code true}. */
	public static boolean isTrue(@Nullable JsonNode node) {
		return node != null && node.booleanValue(false);
	}

	/** For a field that is ignored unless it is a string. */
	public static String stringOrEmpty(@Nullable JsonNode node) {
		return (node != null && node.isString()) ? node.stringValue() : "";
	}

}
