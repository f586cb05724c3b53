package dev.formwork.openai.responses;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.ToolCall;
import dev.formwork.openai.ContentParts;
import dev.formwork.openai.CustomInput;
import dev.formwork.openai.OpenAiTools;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Reads the Responses API's input as messages. Its reasoning, text and calls are separate
 * items, where a chat template wants them in one turn of the assistant.
 */
final class InputItems {

	private final List<JsonNode> items = new ArrayList<>();

	private final List<Message> messages = new ArrayList<>();

	private final OpenAiTools tools;

	/** Reasoning that belongs to the assistant's next turn. */
	private @Nullable String reasoning;

	/**
	 * @param tools gets the tools that the items add
	 */
	InputItems(ResponsesRequest request, StoredResponses stored, OpenAiTools tools) {
		this.tools = tools;
		if (request.instructions() != null) {
			this.messages.add(Message.of(Role.SYSTEM, request.instructions()).at(Message.UNLISTED));
		}
		if (request.previousResponseId() != null) {
			stored.conversation(request.previousResponseId())
				.forEach((item) -> add(item, Message.UNLISTED, "previous_response_id"));
		}
		JsonNode input = JsonFields.present(request.input());
		if (input != null && input.isString()) {
			add(JsonNodeFactory.instance.objectNode().put("role", "user").set("content", input), 0, "input");
		}
		Set<String> referenced = new HashSet<>();
		for (int i = 0; input != null && input.isArray() && i < input.size(); i++) {
			String param = "input[" + i + "]";
			JsonNode item = input.get(i);
			if (typeOf(item, param).equals("item_reference")) {
				String id = JsonFields.string(item, "id", param);
				// Repeats would let a small request unfold into any size.
				if (!referenced.add(id)) {
					throw ApiException.invalid(param + ".id", "repeats the item " + ApiException.quote(id));
				}
				item = stored.item(id, param + ".id");
			}
			add(item, i, param);
		}
		boolean readable = (input == null) ? request.previousResponseId() != null : input.isString() || input.isArray();
		if (!readable || this.messages.isEmpty()) {
			throw ApiException.invalid("input", "must be a string or an array of one or more items");
		}
	}

	/**
	 * All the items, with those of the previous response, and with each reference
	 * resolved.
	 */
	List<JsonNode> items() {
		return this.items;
	}

	List<Message> messages() {
		return this.messages;
	}

	private static String typeOf(JsonNode item, String param) {
		return Objects.requireNonNullElse(JsonFields.optionalString(item, "type", param),
				(item.has("id") && !item.has("role")) ? "item_reference" : "message");
	}

	private void add(JsonNode item, int index, String param) {
		int before = this.messages.size();
		read(item, param);
		this.items.add(item);
		if (this.messages.size() > before) {
			this.messages.add(this.messages.removeLast().at(index));
		}
	}

	private void read(JsonNode item, String param) {
		String type = typeOf(item, param);
		switch (type) {
			case "message" -> addMessage(item, param);
			case "reasoning" -> {
				String text = ContentParts.text(item.get("content"), param + ".content");
				this.reasoning = text.isEmpty() ? ContentParts.text(item.get("summary"), param + ".summary") : text;
			}
			case "function_call" -> addCall(item, JsonFields.string(item, "arguments", param), param);
			case "custom_tool_call" ->
				addCall(item, CustomInput.toArguments(JsonFields.string(item, "input", param)), param);
			case "function_call_output", "custom_tool_call_output" ->
				this.messages.add(new Message(Role.TOOL, ContentParts.text(item.get("output"), param + ".output"), null,
						List.of(), JsonFields.string(item, "call_id", param)));
			case "additional_tools" -> this.tools.addAll(item.get("tools"), param + ".tools");
			default -> throw ApiException.unsupported(param + ".type", "Items of the type " + ApiException.quote(type)
					+ " are not offered, only message, reasoning, item_reference, additional_tools, and the calls and outputs of functions and custom tools.");
		}
	}

	private void addMessage(JsonNode item, String param) {
		String role = JsonFields.string(item, "role", param);
		String content = ContentParts.text(item.get("content"), param + ".content");
		String thinking = ContentParts.thinking(item.get("content"), param + ".content");
		String name = JsonFields.stringOrEmpty(item.get("name"));
		this.messages.add(switch (role) {
			case "system", "developer" -> Message.of(Role.SYSTEM, content);
			case "user" -> Message.of(Role.USER, content).named(name.isBlank() ? null : name);
			case "assistant" ->
				new Message(Role.ASSISTANT, content, (thinking != null) ? thinking : this.reasoning, List.of(), null);
			default ->
				throw ApiException.invalid(param + ".role", "must be one of: system, developer, user, assistant");
		});
		this.reasoning = null;
	}

	private void addCall(JsonNode item, String arguments, String param) {
		ToolCall call = new ToolCall(JsonFields.string(item, "call_id", param), OpenAiTools
			.nameForModel(JsonFields.optionalString(item, "namespace", param), JsonFields.string(item, "name", param)),
				arguments);
		if (this.messages.isEmpty() || this.messages.getLast().role() != Role.ASSISTANT || this.reasoning != null) {
			this.messages.add(new Message(Role.ASSISTANT, "", this.reasoning, List.of(), null));
			this.reasoning = null;
		}
		Message turn = this.messages.getLast();
		if (turn.calls().isEmpty()) {
			turn = new Message(Role.ASSISTANT, turn.content(), turn.reasoning(), new ArrayList<>(), null, turn.index(),
					null);
			this.messages.set(this.messages.size() - 1, turn);
		}
		turn.calls().add(call);
	}

}
