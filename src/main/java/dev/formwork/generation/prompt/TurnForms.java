package dev.formwork.generation.prompt;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;

/**
 * The forms in which a conversation is offered to a chat template, until it takes one.
 */
final class TurnForms {

	static final List<UnaryOperator<List<Message>>> FROM_LEAST_CHANGED = List.of(UnaryOperator.identity(),
			(turns) -> alternating(turns, true), (turns) -> alternating(turns, false));

	private TurnForms() {
	}

	/**
	 * Gives the user the system messages that a template may refuse, and joins turns in a
	 * row that have the same role.
	 * @param keepsFirst whether a system message may stay at the very start
	 */
	private static List<Message> alternating(List<Message> messages, boolean keepsFirst) {
		List<Message> turns = new ArrayList<>();
		List<String> texts = new ArrayList<>();
		for (int i = 0; i < messages.size(); i++) {
			Message message = messages.get(i);
			Role role = roleOf(messages, i, keepsFirst);
			texts.add(TemplateInput.signed(message));
			boolean goesOn = role != Role.TOOL && message.calls().isEmpty() && i + 1 < messages.size()
					&& roleOf(messages, i + 1, keepsFirst) == role;
			if (!goesOn) {
				turns.add(new Message(role, String.join("\n\n", texts), message.reasoning(), message.calls(),
						message.callId())
					.named((role == Role.TOOL) ? message.name() : null));
				texts.clear();
			}
		}
		return turns;
	}

	private static Role roleOf(List<Message> messages, int index, boolean keepsFirst) {
		Role role = messages.get(index).role();
		return (role == Role.SYSTEM && (index > 0 || !keepsFirst)) ? Role.USER : role;
	}

}
