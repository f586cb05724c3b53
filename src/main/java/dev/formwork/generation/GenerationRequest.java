package dev.formwork.generation;

import java.util.List;
import java.util.Map;

import dev.formwork.constraint.OutputSpec;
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
 */
public record GenerationRequest(@Nullable String model, List<Message> messages, Map<String, Object> templateVariables,
		OutputSpec output, Sampling sampling, int choices, @Nullable Integer maxTokens, List<String> stop,
		boolean streamed, @Nullable String promptCacheKey, String prediction) {

	public GenerationRequest(@Nullable String model, List<Message> messages, Map<String, Object> templateVariables,
			OutputSpec output, Sampling sampling, int choices, @Nullable Integer maxTokens, List<String> stop,
			boolean streamed) {
		this(model, messages, templateVariables, output, sampling, choices, maxTokens, stop, streamed, null);
	}

	public GenerationRequest(@Nullable String model, List<Message> messages, Map<String, Object> templateVariables,
			OutputSpec output, Sampling sampling, int choices, @Nullable Integer maxTokens, List<String> stop,
			boolean streamed, @Nullable String promptCacheKey) {
		this(model, messages, templateVariables, output, sampling, choices, maxTokens, stop, streamed, promptCacheKey,
				"");
	}

}
