package dev.formwork.openai;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.OutputSpec.Tool;
import dev.formwork.constraint.OutputSpec.ToolUse;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The tools that {@code tool_choice} leaves to the model, and how it must use them. */
record ToolSelection(List<Tool> tools, ToolUse use) {

	/** Wider than OpenAI's rule, but nothing that would need escaping in a call. */
	private static final Pattern NAME = Pattern.compile("[^\"\\\\{}\\p{Cc}\\p{Cs}]{1,256}");

	private static final ToolSelection NONE = new ToolSelection(List.of(), new ToolUse(false, false));

	static ToolSelection of(CommonOptions request, int maxTools) {
		Map<String, Tool> tools = read(Objects.requireNonNullElse(request.tools(), List.of()), maxTools);
		boolean parallel = !Boolean.FALSE.equals(request.parallelToolCalls());
		JsonNode choice = JsonFields.present(request.toolChoice());
		if (choice == null || choice.isString()) {
			return inMode((choice != null) ? choice.stringValue() : "auto", List.copyOf(tools.values()), parallel);
		}
		String type = JsonFields.string(choice, "type", "tool_choice");
		if (type.equals("function")) {
			return new ToolSelection(List.of(named(choice, tools)), new ToolUse(true, false));
		}
		if (!type.equals("allowed_tools")) {
			throw notOffered("tool_choice.type", type);
		}
		JsonNode allowed = choice.has(type) ? choice.get(type) : choice;
		if (!allowed.path("tools").isArray()) {
			throw ApiException.invalid("tool_choice", "must list the allowed tools in an array named 'tools'");
		}
		List<String> names = allowed.path("tools").values().stream().map((tool) -> named(tool, tools).name()).toList();
		return inMode(JsonFields.string(allowed, "mode", "tool_choice"),
				tools.values().stream().filter((tool) -> names.contains(tool.name())).toList(), parallel);
	}

	private static ToolSelection inMode(String mode, List<Tool> tools, boolean parallel) {
		if (mode.equals("required") && tools.isEmpty()) {
			throw ApiException.invalid("tool_choice", "requires a call, but there is no tool to call");
		}
		return switch (mode) {
			case "none" -> NONE;
			case "auto", "required" -> new ToolSelection(tools, new ToolUse(mode.equals("required"), parallel));
			default -> throw ApiException.invalid("tool_choice",
					"must be none, auto, required, a function or allowed_tools, not " + ApiException.quote(mode));
		};
	}

	private static Tool named(JsonNode reference, Map<String, Tool> tools) {
		String name = JsonFields.string(reference.has("function") ? reference.get("function") : reference, "name",
				"tool_choice");
		Tool tool = tools.get(name);
		if (tool == null) {
			throw ApiException.invalid("tool_choice",
					"names " + ApiException.quote(name) + ", which is not in 'tools'");
		}
		return tool;
	}

	private static Map<String, Tool> read(List<ToolDefinition> definitions, int maxTools) {
		if (definitions.size() > maxTools) {
			throw ApiException.invalid("tools", "has %d tools, and the limit is %d (formwork.limits.tools)"
				.formatted(definitions.size(), maxTools));
		}
		Map<String, Tool> tools = new LinkedHashMap<>();
		for (ToolDefinition definition : definitions) {
			String param = "tools[" + tools.size() + "]";
			if (definition.type() != null && !definition.type().equals("function")) {
				throw notOffered(param + ".type", definition.type());
			}
			param += (definition.function() != null) ? ".function" : "";
			Tool tool = read(definition.definition(), param);
			if (tools.putIfAbsent(tool.name(), tool) != null) {
				throw ApiException.invalid(param + ".name", "repeats the name " + ApiException.quote(tool.name()));
			}
		}
		return tools;
	}

	private static Tool read(ToolDefinition.FunctionDefinition function, String param) {
		if (function.name() == null || function.name().isBlank() || !NAME.matcher(function.name()).matches()) {
			throw ApiException.invalid(param + ".name",
					"must have 1 to 256 characters, with no quote, backslash, brace or control character");
		}
		return new Tool(function.name(), function.description(), new OutputSpec.Schema(
				parameters(function.parameters()), Boolean.TRUE.equals(function.strict()), param + ".parameters"));
	}

	private static JsonNode parameters(@Nullable JsonNode sent) {
		JsonNode parameters = JsonFields.present(sent);
		if (parameters != null) {
			return parameters;
		}
		ObjectNode none = JsonNodeFactory.instance.objectNode().put("type", "object");
		none.putObject("properties");
		return none.put("additionalProperties", false);
	}

	private static ApiException notOffered(String param, String type) {
		return ApiException.unsupported(param, "Tools of the type " + ApiException.quote(type)
				+ " are not offered: there are no hosted or custom tools here, only functions.");
	}

}
