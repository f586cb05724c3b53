package dev.formwork.generation.prompt;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.ToolCall;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Puts messages and tools into the shapes that chat templates read. */
final class TemplateInput {

	private static final JsonMapper JSON = JsonMapper.shared();

	/** Mistral's templates refuse a call's id of any other length. */
	private static final int MISTRAL_ID_LENGTH = 9;

	private TemplateInput() {
	}

	static List<Map<String, Object>> messages(List<Message> messages, CallFormat format) {
		Map<String, String> toolsByCall = new HashMap<>();
		List<Map<String, Object>> turns = new ArrayList<>();
		StringBuilder results = new StringBuilder();
		for (int i = 0; i < messages.size(); i++) {
			Message message = messages.get(i);
			message.calls().forEach((call) -> toolsByCall.put(call.id(), call.name()));
			if (message.role() == Role.TOOL && format == CallFormat.DESCRIBED) {
				// Results go into one turn, since some templates insist that roles
				// alternate.
				results.append(Instructions.toolResult(toolsByCall.get(message.callId()), message.content()));
				if (i + 1 == messages.size() || messages.get(i + 1).role() != Role.TOOL) {
					turns.add(turn(Message.of(Role.USER, ""), results + Instructions.AFTER_TOOL_RESULTS));
					results.setLength(0);
				}
			}
			else if (message.role() == Role.TOOL) {
				turns.add(resultTurn(message, toolsByCall.get(message.callId()), format));
			}
			else if (format == CallFormat.DESCRIBED || message.calls().isEmpty()) {
				turns.add(turn(message, withCallsAsText(message)));
			}
			else if (format == CallFormat.LLAMA_3) {
				// Its template takes one call in a turn.
				message.calls().forEach((call) -> turns.add(callingTurn(message, List.of(call), format)));
			}
			else {
				turns.add(callingTurn(message, message.calls(), format));
			}
		}
		return turns;
	}

	static List<Map<String, Object>> tools(OutputPlan plan) {
		List<Map<String, Object>> tools = new ArrayList<>();
		for (OutputSpec.Tool tool : plan.spec().tools()) {
			Map<String, Object> function = new LinkedHashMap<>();
			function.put("name", tool.name());
			function.put("description", Objects.requireNonNullElse(tool.description(), ""));
			function.put("parameters", plain(plan.tool(tool.name()).document().source()));
			tools.add(wrap(function));
		}
		return tools;
	}

	private static Map<String, Object> resultTurn(Message result, @Nullable String tool, CallFormat format) {
		Map<String, Object> turn = turn(result, result.content());
		turn.put("tool_call_id", callId(Objects.requireNonNullElse(result.callId(), ""), format));
		if (tool != null) {
			turn.put("name", tool);
		}
		return turn;
	}

	private static String withCallsAsText(Message message) {
		List<String> lines = new ArrayList<>(message.content().isEmpty() ? List.of() : List.of(message.content()));
		message.calls().forEach((call) -> lines.add(CallFormat.DESCRIBED.write(call.name(), call.arguments())));
		return String.join("\n", lines);
	}

	private static Map<String, Object> callingTurn(Message message, List<ToolCall> calls, CallFormat format) {
		Map<String, Object> turn = turn(message, message.content());
		turn.put("tool_calls", calls.stream().map((call) -> {
			Map<String, Object> function = new LinkedHashMap<>();
			function.put("name", call.name());
			function.put("arguments", arguments(call.arguments()));
			Map<String, Object> entry = wrap(function);
			entry.put("id", callId(call.id(), format));
			return entry;
		}).toList());
		return turn;
	}

	private static Map<String, Object> turn(Message message, String content) {
		Map<String, Object> turn = new LinkedHashMap<>();
		turn.put("role", message.role().name().toLowerCase(Locale.ROOT));
		turn.put("content", content);
		if (message.reasoning() != null) {
			turn.put("reasoning_content", message.reasoning());
		}
		return turn;
	}

	private static Map<String, Object> wrap(Map<String, Object> function) {
		Map<String, Object> wrapper = new LinkedHashMap<>();
		wrapper.put("type", "function");
		wrapper.put("function", function);
		return wrapper;
	}

	/** Templates expect a map. Arguments that are not a JSON object stay a string. */
	private static Object arguments(String text) {
		try {
			JsonNode arguments = JSON.readTree(text.isBlank() ? "{}" : text);
			return arguments.isObject() ? plain(arguments) : text;
		}
		catch (JacksonException ex) {
			return text;
		}
	}

	private static Object plain(JsonNode json) {
		return JSON.treeToValue(json, Object.class);
	}

	private static String callId(String id, CallFormat format) {
		if (format != CallFormat.MISTRAL && format != CallFormat.MISTRAL_LIST) {
			return id;
		}
		String digest = UUID.nameUUIDFromBytes(id.getBytes(StandardCharsets.UTF_8)).toString();
		return digest.substring(digest.length() - MISTRAL_ID_LENGTH);
	}

}
