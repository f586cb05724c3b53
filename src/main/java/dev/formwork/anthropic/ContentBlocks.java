package dev.formwork.anthropic;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.ToolCall;
import dev.formwork.protocol.ModelInput;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Reads one turn's content blocks. The results of tools stand in a user's turn here,
 * where a chat template wants a turn for each, before the user's own words.
 */
final class ContentBlocks {

	private final List<String> texts = new ArrayList<>();

	private final List<String> thoughts = new ArrayList<>();

	private final List<ToolCall> calls = new ArrayList<>();

	private final List<Message> results = new ArrayList<>();

	private final Role role;

	private ContentBlocks(Role role, @Nullable JsonNode content, String param) {
		this.role = role;
		if (content != null && content.isString()) {
			this.texts.add(content.stringValue());
			return;
		}
		if (content == null || !content.isArray()) {
			throw ApiException.invalid(param, "must be a string or an array of content blocks");
		}
		for (int i = 0; i < content.size(); i++) {
			add(content.get(i), param + "[" + i + "]");
		}
	}

	/** A last turn that is the assistant's is the start of the reply. */
	static ModelInput read(MessagesRequest request) {
		List<Message> messages = new ArrayList<>();
		String system = text(request.system(), "system");
		if (!system.isEmpty()) {
			messages.add(Message.of(Role.SYSTEM, system).at(Message.UNLISTED));
		}
		for (int i = 0; i < request.messages().size(); i++) {
			MessagesRequest.Turn turn = request.messages().get(i);
			int index = i;
			new ContentBlocks(Role.valueOf(turn.role().name()), turn.content(), "messages[" + i + "].content")
				.messages()
				.forEach((message) -> messages.add(message.at(index)));
		}
		return ModelInput.conversation(messages, true, false);
	}

	/** Content that may be absent, and may hold nothing but text. */
	private static String text(@Nullable JsonNode content, String param) {
		return (JsonFields.present(content) == null) ? ""
				: String.join("\n", new ContentBlocks(Role.SYSTEM, content, param).texts);
	}

	private void add(JsonNode block, String param) {
		String type = JsonFields.string(block, "type", param);
		switch (type) {
			case "text" -> this.texts.add(JsonFields.string(block, "text", param));
			case "document", "search_result" -> this.texts.add(titled(block, param));
			case "tool_reference" -> this.texts.add(JsonFields.string(block, "tool_name", param));
			case "thinking" -> this.thoughts.add(JsonFields.string(block, "thinking", param));
			// Only Anthropic's own servers can read it.
			case "redacted_thinking" -> {
			}
			case "tool_use" -> {
				requireRole(Role.ASSISTANT, type, param);
				this.calls
					.add(new ToolCall(JsonFields.string(block, "id", param), JsonFields.string(block, "name", param),
							(JsonFields.present(block.get("input")) != null) ? block.get("input").toString() : "{}"));
			}
			case "tool_result" -> {
				requireRole(Role.USER, type, param);
				String result = (JsonFields.isTrue(block.get("is_error")) ? "Error: " : "")
						+ text(block.get("content"), param + ".content");
				this.results.add(new Message(Role.TOOL, result, null, List.of(),
						JsonFields.string(block, "tool_use_id", param)));
			}
			default -> throw ApiException.notText(param + ".type", type);
		}
	}

	private void requireRole(Role wanted, String type, String param) {
		if (this.role != wanted) {
			throw ApiException.invalid(param + ".type", "may be %s only in a message with the role %s".formatted(type,
					wanted.name().toLowerCase(Locale.ROOT)));
		}
	}

	/** The text of a document or a search result, after what the client says about it. */
	private static String titled(JsonNode block, String param) {
		JsonNode source = block.path("source");
		String body = switch (source.isObject() ? JsonFields.string(source, "type", param + ".source") : "") {
			case "" -> text(block.get("content"), param + ".content");
			case "text" -> JsonFields.string(source, "data", param + ".source");
			case "content" -> text(source.get("content"), param + ".source.content");
			case String other -> throw ApiException.notText(param + ".source.type", other);
		};
		return Stream
			.concat(Stream.of("title", "source", "context").map(block::get).map(JsonFields::stringOrEmpty),
					Stream.of(body))
			.filter((line) -> !line.isEmpty())
			.collect(Collectors.joining("\n"));
	}

	private List<Message> messages() {
		List<Message> messages = new ArrayList<>(this.results);
		if (messages.isEmpty() || !this.texts.isEmpty()) {
			String reasoning = String.join("\n", this.thoughts);
			messages.add(new Message(this.role, String.join("\n", this.texts), reasoning.isEmpty() ? null : reasoning,
					this.calls, null));
		}
		return messages;
	}

}
