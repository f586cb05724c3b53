package dev.formwork.generation;

import java.util.List;
import java.util.Map;

import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A request in terms that every route shares.
 *
 * @param model null for the default model
 * @param templateVariables further variables for the chat template
 * @param maxTokens null for the server's default
 * @param streamed whether the client sees output as it is written, so that an invalid
 * output cannot be taken back and tried again
 * @param promptCacheKey only requests with the same one reuse each other's prompts
 * @param prediction text that the reply is expected to resemble, or empty
 * @param notices what the route has to report before the model starts, such as a tool
 * that it has left out
 */
public record GenerationRequest(@Nullable String model, List<Message> messages, Map<String, Object> templateVariables,
		OutputSpec output, Sampling sampling, int choices, @Nullable Integer maxTokens, List<String> stop,
		boolean streamed, @Nullable String promptCacheKey, String prediction, @Internal PromptOptions promptOptions,
		@Internal List<FallbackEvent> notices) {

	public GenerationRequest(@Nullable String model, List<Message> messages, Map<String, Object> templateVariables,
			OutputSpec output, Sampling sampling, int choices, @Nullable Integer maxTokens, List<String> stop,
			boolean streamed) {
		this(model, messages, templateVariables, output, sampling, choices, maxTokens, stop, streamed, null, "",
				PromptOptions.NONE, List.of());
	}

	/** How many prompts there are. Each gets {@link #choices()} replies. */
	@Internal
	public int promptCount() {
		return this.output.opening().raw() ? this.messages.size() : 1;
	}

	GenerationRequest withMessages(List<Message> messages) {
		return new GenerationRequest(this.model, messages, this.templateVariables, this.output, this.sampling,
				this.choices, this.maxTokens, this.stop, this.streamed, this.promptCacheKey, this.prediction,
				this.promptOptions, this.notices);
	}

	/**
	 * How the messages become a prompt.
	 *
	 * @param truncates whether the oldest turns may be left out where the context is too
	 * short
	 * @param tokens one prompt for each message, if the client has sent token ids in
	 * place of text
	 */
	@Internal
	public record PromptOptions(boolean truncates, List<int[]> tokens) {

		public static final PromptOptions NONE = new PromptOptions(false, List.of());

	}

}
