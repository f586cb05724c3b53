package dev.formwork.openai;

import java.util.List;
import java.util.Map;

import dev.formwork.constraint.OutputSpec.Answer;
import dev.formwork.generation.Message;
import dev.formwork.generation.Sampling;
import dev.formwork.support.Internal;
import dev.formwork.web.RequestConstraints;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The request fields that chat completions and the Responses API share. Fields that only
 * chat completions has are default methods, which give the neutral value.
 */
@Internal
public interface CommonOptions {

	@Nullable String model();

	@Nullable Boolean stream();

	@Nullable Double temperature();

	@Nullable Double topP();

	@Nullable Integer topK();

	@Nullable Double minP();

	@Nullable Long seed();

	@Nullable List<ToolDefinition> tools();

	@Nullable JsonNode toolChoice();

	@Nullable Boolean parallelToolCalls();

	@Nullable RequestConstraints constraints();

	/** Any value names a partition of the prefix cache. */
	@Nullable JsonNode promptCacheKey();

	@Nullable Boolean enableThinking();

	@Nullable Integer thinkingTokenBudget();

	@Nullable Map<String, @Nullable Object> chatTemplateKwargs();

	@Nullable ReasoningEffort reasoningEffort();

	List<Message> history();

	/** Null for free text. */
	@Nullable Answer answer();

	/** Null for the server's default. */
	@Nullable Integer outputBudget();

	/** See {@link Sampling#topLogprobs()}. */
	int alternatives();

	/** Text that the reply is expected to resemble, or empty. */
	default String predictedText() {
		return "";
	}

	default @Nullable Integer n() {
		return null;
	}

	default @Nullable Integer minTokens() {
		return null;
	}

	default @Nullable JsonNode stop() {
		return null;
	}

	default Map<Integer, Float> biases() {
		return Map.of();
	}

	default @Nullable Float frequencyPenalty() {
		return null;
	}

	default @Nullable Float presencePenalty() {
		return null;
	}

	default @Nullable Float repetitionPenalty() {
		return null;
	}

}
