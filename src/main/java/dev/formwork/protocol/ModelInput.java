package dev.formwork.protocol;

import java.util.Collections;
import java.util.List;

import dev.formwork.constraint.OutputSpec.Opening;
import dev.formwork.generation.GenerationRequest.PromptOptions;
import dev.formwork.generation.Message;
import dev.formwork.support.Internal;

/** What a request gives the model to read. */
@Internal
public record ModelInput(List<Message> messages, Opening opening, PromptOptions options) {

	/**
	 * Reads a conversation.
	 * @param continues whether a last message that is the assistant's text begins the
	 * reply
	 * @param truncates whether the oldest turns may be left out to fit the context
	 */
	public static ModelInput conversation(List<Message> messages, boolean continues, boolean truncates) {
		Message last = messages.getLast();
		PromptOptions options = new PromptOptions(truncates, List.of());
		if (continues && last.role() == Message.Role.ASSISTANT && last.calls().isEmpty()) {
			return new ModelInput(messages.subList(0, messages.size() - 1), new Opening(false, last.content()),
					options);
		}
		return new ModelInput(messages, Opening.TURN, options);
	}

	public static ModelInput rawTexts(List<String> prompts) {
		return new ModelInput(prompts.stream().map((text) -> Message.of(Message.Role.USER, text)).toList(), Opening.RAW,
				PromptOptions.NONE);
	}

	public static ModelInput rawTokens(List<int[]> prompts) {
		return new ModelInput(Collections.nCopies(prompts.size(), Message.of(Message.Role.USER, "")), Opening.RAW,
				new PromptOptions(false, prompts));
	}

}
