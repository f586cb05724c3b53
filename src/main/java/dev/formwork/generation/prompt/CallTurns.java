package dev.formwork.generation.prompt;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import dev.formwork.constraint.CallFormat;
import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.ToolCall;

/** Rearranges earlier calls for the templates that take them only in one way. */
final class CallTurns {

	private CallTurns() {
	}

	static List<Message> rearrange(List<Message> messages, CallFormat format, boolean printsReasoning) {
		return switch (format) {
			case LLAMA_3 -> oneCallEach(messages);
			// The template refuses a call that has both text and reasoning.
			case HARMONY -> oneCallEach(withTextAsReasoning(messages, 0));
			// The template prints a call's text after the results and then ends the turn,
			// which leaves the model none to write in. A later user's turn mends that.
			// The first revisions, which print no reasoning, open a new turn instead.
			case GEMMA_4 -> printsReasoning ? withTextAsReasoning(messages,
					messages.stream().map(Message::role).toList().lastIndexOf(Role.USER)) : messages;
			default -> messages;
		};
	}

	/** Makes the text beside a call part of its reasoning, from one message on. */
	private static List<Message> withTextAsReasoning(List<Message> messages, int from) {
		List<Message> changed = new ArrayList<>(messages);
		for (int i = Math.max(0, from); i < changed.size(); i++) {
			Message message = changed.get(i);
			if (!message.calls().isEmpty() && !message.content().isEmpty()) {
				String before = (message.reasoning() != null) ? message.reasoning() + "\n" : "";
				changed.set(i, new Message(message.role(), "", before + message.content(), message.calls(), null));
			}
		}
		return changed;
	}

	/** Gives each call a turn of its own, with its result straight after it. */
	private static List<Message> oneCallEach(List<Message> messages) {
		List<Message> turns = new ArrayList<>();
		for (int next = 0; next < messages.size();) {
			Message message = messages.get(next++);
			if (message.calls().size() < 2) {
				turns.add(message);
				continue;
			}
			Map<String, List<Message>> results = new LinkedHashMap<>();
			for (; next < messages.size() && messages.get(next).role() == Role.TOOL; next++) {
				Message result = messages.get(next);
				results.computeIfAbsent(String.valueOf(result.callId()), (_) -> new ArrayList<>()).add(result);
			}
			Message text = message;
			for (ToolCall call : message.calls()) {
				turns.add(new Message(message.role(), text.content(), text.reasoning(), List.of(call), null));
				turns.addAll(Objects.requireNonNullElse(results.remove(call.id()), List.of()));
				text = Message.of(message.role(), "");
			}
			results.values().forEach(turns::addAll);
		}
		return turns;
	}

}
