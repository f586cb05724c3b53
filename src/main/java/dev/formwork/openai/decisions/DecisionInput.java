package dev.formwork.openai.decisions;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

import dev.formwork.openai.ContentParts;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * What the questions are about. A conversation becomes a transcript, since the model is
 * to judge it and not to take part in it.
 *
 * @param instructions the system and developer messages that come before all else
 */
record DecisionInput(List<String> instructions, String text) {

	private static final String USER = "user";

	private static final String SYSTEM = "system";

	static DecisionInput read(@Nullable JsonNode input) {
		if (input != null && input.isString()) {
			return new DecisionInput(List.of(), input.stringValue());
		}
		if (input == null || !input.isArray() || input.isEmpty()) {
			throw ApiException.invalid("input", "must be a string or an array of one or more items");
		}
		List<String> instructions = new ArrayList<>();
		List<Turn> turns = new ArrayList<>();
		for (int i = 0; i < input.size(); i++) {
			Turn turn = turn(input.get(i), "input[" + i + "]");
			if (turn.speaker().equals(SYSTEM) && turns.isEmpty() && i < input.size() - 1) {
				instructions.add(turn.text());
			}
			else {
				turns.add(turn);
			}
		}
		boolean isOneText = turns.size() == 1 && turns.getFirst().speaker().equals(USER);
		return new DecisionInput(instructions, isOneText ? turns.getFirst().text()
				: turns.stream().map((turn) -> turn.speaker() + ": " + turn.text()).collect(Collectors.joining("\n")));
	}

	private static Turn turn(JsonNode item, String param) {
		String type = Objects.requireNonNullElse(JsonFields.optionalString(item, "type", param), "message");
		return switch (type) {
			case "message" -> new Turn(speaker(item, param), text(item.get("content"), param + ".content"));
			case "function_call" -> call(item, "arguments", param);
			case "custom_tool_call" -> call(item, "input", param);
			case "function_call_output", "custom_tool_call_output" ->
				new Turn("result of " + JsonFields.string(item, "call_id", param),
						text(item.get("output"), param + ".output"));
			default -> throw ApiException.unsupported(param + ".type", "Items of the type " + ApiException.quote(type)
					+ " are not offered, only messages, calls of functions and custom tools, and their outputs.");
		};
	}

	private static String speaker(JsonNode message, String param) {
		String role = JsonFields.string(message, "role", param);
		return switch (role) {
			case USER, "assistant" -> role;
			case SYSTEM, "developer" -> SYSTEM;
			default ->
				throw ApiException.invalid(param + ".role", "must be one of: system, developer, user, assistant");
		};
	}

	private static Turn call(JsonNode item, String argumentsMember, String param) {
		return new Turn("tool call " + JsonFields.string(item, "call_id", param),
				JsonFields.string(item, "name", param) + "(" + JsonFields.string(item, argumentsMember, param) + ")");
	}

	/** Content as on the other routes, which here may also have parts of JSON. */
	static String text(@Nullable JsonNode content, String param) {
		if (content == null || !(content.isString() || content.isArray())) {
			throw ApiException.invalid(param, "must be a string or an array of content parts");
		}
		if (content.isString()) {
			return content.stringValue();
		}
		ArrayNode parts = JsonNodeFactory.instance.arrayNode();
		for (JsonNode part : content) {
			if (!"input_json".equals(part.path("type").stringValue(null))) {
				parts.add(part);
			}
			else if (part.path("data").isContainer()) {
				parts.addObject().put("type", "input_text").put("text", part.get("data").toString());
			}
			else {
				throw ApiException.invalid(param + "[" + parts.size() + "].data", "must be an object or an array");
			}
		}
		return ContentParts.text(parts, param);
	}

	private record Turn(String speaker, String text) {
	}

}
