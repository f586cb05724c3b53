package dev.formwork.openai.responses;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.ToolCall;
import dev.formwork.openai.ContentParts;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Reads the Responses API's input as messages. Its reasoning, text and calls are separate
 * items, where a chat template wants them in one turn of the assistant.
 */
final class InputItems {

	private final List<Message> messages = new ArrayList<>();

	/** Reasoning that belongs to the assistant's next turn. */
	private @Nullable String reasoning;

	private InputItems() {
	}

	static List<Message> read(@Nullable String instructions, @Nullable JsonNode input) {
		InputItems items = new InputItems();
		if (instructions != null) {
			items.messages.add(Message.of(Role.SYSTEM, instructions).at(Message.UNLISTED));
		}
		if (input != null && input.isString()) {
			items.messages.add(Message.of(Role.USER, input.stringValue()).at(0));
		}
		else if (input != null && input.isArray()) {
			for (int i = 0; i < input.size(); i++) {
				int before = items.messages.size();
				items.add(input.get(i), "input[" + i + "]");
				if (items.messages.size() > before) {
					items.messages.add(items.messages.removeLast().at(i));
				}
			}
		}
		if (input == null || !(input.isString() || input.isArray()) || items.messages.isEmpty()) {
			throw ApiException.invalid("input", "must be a string or an array of one or more items");
		}
		return items.messages;
	}

	private void add(JsonNode item, String param) {
		String type = (JsonFields.present(item.get("type")) != null) ? JsonFields.string(item, "type", param)
				: (item.has("id") && !item.has("role")) ? "item_reference" : "message";
		switch (type) {
			case "message" -> addMessage(JsonFields.string(item, "role", param),
					ContentParts.text(item.get("content"), param + ".content"), param);
			case "reasoning" -> {
				String text = ContentParts.text(item.get("content"), param + ".content");
				this.reasoning = text.isEmpty() ? ContentParts.text(item.get("summary"), param + ".summary") : text;
			}
			case "function_call" -> addCall(new ToolCall(JsonFields.string(item, "call_id", param),
					JsonFields.string(item, "name", param), JsonFields.string(item, "arguments", param)));
			case "function_call_output" ->
				this.messages.add(new Message(Role.TOOL, ContentParts.text(item.get("output"), param + ".output"), null,
						List.of(), JsonFields.string(item, "call_id", param)));
			case "item_reference" -> throw ApiException.unsupported(param + ".type",
					"References to items are not offered: this server stores nothing. Send the items themselves; "
							+ "most clients do once 'store' is false.");
			default -> throw ApiException.unsupported(param + ".type", "Items of the type " + ApiException.quote(type)
					+ " are not offered, only message, reasoning, function_call and function_call_output.");
		}
	}

	private void addMessage(String role, String content, String param) {
		this.messages.add(switch (role) {
			case "system", "developer" -> Message.of(Role.SYSTEM, content);
			case "user" -> Message.of(Role.USER, content);
			case "assistant" -> new Message(Role.ASSISTANT, content, this.reasoning, List.of(), null);
			default ->
				throw ApiException.invalid(param + ".role", "must be one of: system, developer, user, assistant");
		});
		this.reasoning = null;
	}

	private void addCall(ToolCall call) {
		if (this.messages.isEmpty() || this.messages.getLast().role() != Role.ASSISTANT || this.reasoning != null) {
			this.messages.add(new Message(Role.ASSISTANT, "", this.reasoning, List.of(), null));
			this.reasoning = null;
		}
		Message turn = this.messages.getLast();
		if (turn.calls().isEmpty()) {
			turn = new Message(Role.ASSISTANT, turn.content(), turn.reasoning(), new ArrayList<>(), null, turn.index());
			this.messages.set(this.messages.size() - 1, turn);
		}
		turn.calls().add(call);
	}

}
