package dev.formwork.openai;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.Usage;
import dev.formwork.support.Internal;
import tools.jackson.databind.node.ObjectNode;

/** The {@code usage} of a chat completion or a text completion. */
@Internal
public record TokenUsage(@JsonProperty("prompt_tokens") int promptTokens,
		@JsonProperty("completion_tokens") int completionTokens, @JsonProperty("total_tokens") int totalTokens,
		@JsonProperty("prompt_tokens_details") PromptDetails promptTokensDetails,
		@JsonProperty("completion_tokens_details") CompletionDetails completionTokensDetails) {

	public static TokenUsage of(Usage usage) {
		return new TokenUsage(usage.promptTokens(), usage.completionTokens(), usage.totalTokens(),
				new PromptDetails(usage.cachedTokens()), new CompletionDetails(usage.reasoningTokens(),
						usage.acceptedPredictionTokens(), usage.rejectedPredictionTokens()));
	}

	/** The form that responses and decisions have. */
	public static void writeAsInputAndOutput(ObjectNode json, Usage usage) {
		json.put("input_tokens", usage.promptTokens());
		json.putObject("input_tokens_details").put("cached_tokens", usage.cachedTokens()).put("cache_write_tokens", 0);
		json.put("output_tokens", usage.completionTokens());
		json.putObject("output_tokens_details").put("reasoning_tokens", usage.reasoningTokens());
		json.put("total_tokens", usage.totalTokens());
	}

	public record PromptDetails(@JsonProperty("cached_tokens") int cachedTokens) {
	}

	public record CompletionDetails(@JsonProperty("reasoning_tokens") int reasoningTokens,
			@JsonProperty("accepted_prediction_tokens") int acceptedPredictionTokens,
			@JsonProperty("rejected_prediction_tokens") int rejectedPredictionTokens) {
	}

}
