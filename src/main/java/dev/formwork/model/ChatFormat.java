package dev.formwork.model;

import java.util.List;
import java.util.Map;

import dev.formwork.support.Internal;

/** Turns a conversation into the prompt that a model was trained to continue. */
public interface ChatFormat {

	/**
	 * Renders and tokenizes a conversation, up to the opening of the assistant's turn.
	 * Control tokens come from the template alone: the same spelling in an argument
	 * reaches the model as text.
	 * @param messages in the shape that chat templates read, made of maps, lists,
	 * strings, numbers, booleans and nulls. Content in which the server has written a
	 * call is a {@link dev.formwork.template.Text}, whose markup counts as the
	 * template's.
	 * @param variables the template's other variables, such as {@code tools}
	 * @throws IllegalArgumentException if the template refuses the conversation
	 */
	int[] encode(List<Map<String, Object>> messages, Map<String, Object> variables);

	/**
	 * Likewise, but may stop once there are more tokens than the limit, so that a prompt
	 * far too long is refused quickly. Such a result is incomplete.
	 */
	default int[] encode(List<Map<String, Object>> messages, Map<String, Object> variables, int limit) {
		return encode(messages, variables);
	}

	/**
	 * Tokenizes a prompt that the client has laid out itself. It stands in for a
	 * template, so its control tokens count.
	 * @throws IllegalArgumentException if the model takes no such prompt
	 */
	@Internal
	default int[] encodeRaw(String prompt, int limit) {
		throw new IllegalArgumentException("this model takes only conversations");
	}

	/** The template's source, which shows what conventions the model knows. */
	String source();

}
