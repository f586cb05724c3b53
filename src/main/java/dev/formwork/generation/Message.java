package dev.formwork.generation;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * One turn of a conversation.
 *
 * @param callId for a tool's result, the call that it answers
 */
public record Message(Role role, String content, @Nullable String reasoning, List<ToolCall> calls,
		@Nullable String callId) {

	public static Message of(Role role, String content) {
		return new Message(role, content, null, List.of(), null);
	}

	public enum Role {

		SYSTEM, USER, ASSISTANT, TOOL

	}

}
