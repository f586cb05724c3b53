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
import dev.formwork.constraint.ModelDialect.TemplateCoverage;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Puts messages and tools into the shapes that chat templates read. */
final class TemplateInput {

	private static final JsonMapper JSON = JsonMapper.shared();

	/** Mistral's templates refuse a call's id of any other length. */
	private static final int MISTRAL_ID_LENGTH = 9;

	private TemplateInput() {
	}

	/** Calls and results that the template does not print go into the turns' text. */
	static List<Map<String, Object>> messages(List<Message> conversation, CallFormat format,
			TemplateCoverage coverage) {
		boolean printsCalls = coverage.calls();
		List<Message> messages = printsCalls ? CallTurns.rearrange(conversation, format, coverage.reasoning())
				: conversation;
		Map<String, String> toolsByCall = new HashMap<>();
		List<Map<String, Object>> turns = new ArrayList<>();
		List<Message> results = new ArrayList<>();
		for (int i = 0; i < messages.size(); i++) {
			Message message = messages.get(i);
			message.calls().forEach((call) -> toolsByCall.put(call.id(), call.name()));
			if (message.role() == Role.TOOL
					&& (printsCalls || format == CallFormat.GRANITE || format == CallFormat.LFM_2)) {
				turns.add(resultTurn(message, toolsByCall.getOrDefault(message.callId(), message.name()), format));
			}
			else if (message.role() == Role.TOOL) {
				// Results go into one turn, since some templates insist that roles
				// alternate.
				results.add(message);
				if (i + 1 == messages.size() || messages.get(i + 1).role() != Role.TOOL) {
					turns.add(turn(Message.of(Role.USER, ""), CallText.results(format, results, toolsByCall)));
					results.clear();
				}
			}
			else if (message.calls().isEmpty()) {
				turns.add(turn(message, coverage.names() ? message.content() : signed(message)));
			}
			else {
				turns.add(printsCalls ? callingTurn(message, format)
						: turn(message, CallText.write(format, message.content(), message.calls())));
			}
		}
		return turns;
	}

	/** The assistant's turns are left unsigned, or the model would sign its reply too. */
	static String signed(Message message) {
		return (message.role() == Role.USER && message.name() != null) ? message.name() + ": " + message.content()
				: message.content();
	}

	static List<Map<String, Object>> tools(OutputPlan plan) {
		CallFormat format = plan.dialect().callFormat();
		// These templates print a parameter's own type, and follow no reference or union.
		boolean flat = format == CallFormat.GEMMA_4 || format == CallFormat.HARMONY;
		return plan.spec().tools().stream().map((tool) -> {
			JsonNode parameters = plan.tool(tool.name()).document().source();
			return tool(tool.name(), Objects.requireNonNullElse(ToolInstructions.descriptionOf(tool, plan), ""),
					flat ? FlatSchema.of(parameters) : parameters);
		}).toList();
	}

	static Map<String, Object> tool(String name, String description, JsonNode parameters) {
		Map<String, Object> function = new LinkedHashMap<>();
		function.put("name", name);
		function.put("description", description);
		function.put("parameters", plain(parameters));
		return wrap(function);
	}

	private static Map<String, Object> resultTurn(Message result, @Nullable String tool, CallFormat format) {
		Map<String, Object> turn = turn(result, result.content());
		turn.put("tool_call_id", callId(Objects.requireNonNullElse(result.callId(), ""), format));
		if (tool != null) {
			turn.put("name", tool);
		}
		return turn;
	}

	private static Map<String, Object> callingTurn(Message message, CallFormat format) {
		Map<String, Object> turn = turn(message, message.content());
		turn.put("tool_calls", message.calls().stream().map((call) -> {
			Map<String, Object> function = new LinkedHashMap<>();
			function.put("name", call.name());
			function.put("arguments", arguments(call.arguments()));
			Map<String, Object> entry = wrap(function);
			entry.put("id", callId(call.id(), format));
			return entry;
		}).toList());
		return turn;
	}

	private static Map<String, Object> turn(Message message, Object content) {
		Map<String, Object> turn = new LinkedHashMap<>();
		turn.put("role", message.role().name().toLowerCase(Locale.ROOT));
		turn.put("content", content);
		if (message.name() != null) {
			turn.put("name", message.name());
		}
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
		return (parse(text.isBlank() ? "{}" : text) instanceof ObjectNode arguments) ? plain(arguments) : text;
	}

	/** A missing node if the text is not JSON. */
	static JsonNode parse(String text) {
		try {
			return JSON.readTree(text);
		}
		catch (JacksonException ex) {
			return MissingNode.getInstance();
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
