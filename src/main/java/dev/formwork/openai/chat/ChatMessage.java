package dev.formwork.openai.chat;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.Message;
import dev.formwork.generation.ToolCall;
import dev.formwork.openai.ContentParts;
import dev.formwork.openai.CustomInput;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A message in a chat request.
 *
 * @param content a string or an array of parts
 * @param reasoning another name for {@code reasoning_content}
 */
record ChatMessage(@Schema(implementation = String.class, allowableValues = {
		"system", "developer", "user", "assistant", "tool" }) @NotNull(message = "is required") ChatRole role,
		@Nullable JsonNode content, @JsonProperty("reasoning_content") @Nullable String reasoningContent,
		@Nullable String reasoning, @JsonProperty("tool_calls") @Nullable List<@NotNull @Valid PastCall> toolCalls,
		@JsonProperty("tool_call_id") @Nullable String toolCallId,
		@Schema(implementation = String.class) @Nullable JsonNode name){

	Message toMessage(String param) {
		if (JsonFields.present(this.content) == null && this.role.meaning == Message.Role.USER) {
			throw ApiException.invalid(param + ".content", "is required");
		}
		List<PastCall> calls = (this.toolCalls != null && this.role == ChatRole.ASSISTANT) ? this.toolCalls : List.of();
		String reasoning = (this.reasoningContent != null) ? this.reasoningContent : this.reasoning;
		String name = JsonFields.stringOrEmpty(this.name);
		return new Message(this.role.meaning, ContentParts.text(this.content, param + ".content"),
				(reasoning != null) ? reasoning : ContentParts.thinking(this.content, param + ".content"),
				IntStream.range(0, calls.size())
					.mapToObj((i) -> calls.get(i).toCall(param + ".tool_calls[" + i + "]"))
					.toList(),
				this.toolCallId)
			.named(name.isBlank() ? null : name);
	}

	enum ChatRole {

		SYSTEM(Message.Role.SYSTEM), DEVELOPER(Message.Role.SYSTEM), USER(Message.Role.USER),
		ASSISTANT(Message.Role.ASSISTANT), TOOL(Message.Role.TOOL), FUNCTION(Message.Role.TOOL);

		final Message.Role meaning;

		ChatRole(Message.Role meaning) {
			this.meaning = meaning;
		}

	}

	record PastCall(@Nullable String id, @Valid @Nullable PastFunction function, @Nullable JsonNode custom) {

		ToolCall toCall(String param) {
			String id = Objects.requireNonNullElse(this.id, "");
			if (this.function == null) {
				JsonNode custom = JsonFields.present(this.custom);
				if (custom == null) {
					throw ApiException.invalid(param + ".function", "is required");
				}
				return new ToolCall(id, JsonFields.string(custom, "name", param + ".custom"),
						CustomInput.toArguments(JsonFields.string(custom, "input", param + ".custom")));
			}
			JsonNode arguments = JsonFields.present(this.function.arguments());
			return new ToolCall(id, this.function.name(),
					(arguments == null) ? "{}" : arguments.isString() ? arguments.stringValue() : arguments.toString());
		}

	}

	/**
	 * @param arguments JSON text, or the object itself
	 */
	record PastFunction(@NotNull(message = "is required") String name, @Nullable JsonNode arguments) {
	}

}
