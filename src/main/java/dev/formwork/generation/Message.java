package dev.formwork.generation;

import java.util.List;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * One turn of a conversation.
 *
 * @param callId for a tool's result, the call that it answers
 * @param index what a field's source calls this message: its index in the request's own
 * list, or {@link #UNLISTED}. Null if that is its index among the messages.
 * @param name who sent it: one of several users, or the tool that a result is from
 */
public record Message(Role role, String content, @Nullable String reasoning, List<ToolCall> calls,
		@Nullable String callId, @Internal @Nullable Integer index, @Internal @Nullable String name) {

	/**
	 * The index of a message that is in no list, such as {@code instructions} or one of
	 * an earlier response.
	 */
	@Internal
	public static final int UNLISTED = -1;

	public Message(Role role, String content, @Nullable String reasoning, List<ToolCall> calls,
			@Nullable String callId) {
		this(role, content, reasoning, calls, callId, null, null);
	}

	/**
	 * This message with an {@link #index()}, for a route that adds or merges messages.
	 */
	@Internal
	public Message at(int index) {
		return new Message(this.role, this.content, this.reasoning, this.calls, this.callId, index, this.name);
	}

	@Internal
	public Message named(@Nullable String name) {
		return new Message(this.role, this.content, this.reasoning, this.calls, this.callId, this.index, name);
	}

	public static Message of(Role role, String content) {
		return new Message(role, content, null, List.of(), null);
	}

	public enum Role {

		SYSTEM, USER, ASSISTANT, TOOL

	}

}
