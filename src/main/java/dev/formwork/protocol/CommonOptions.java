package dev.formwork.protocol;

import java.util.Map;

import dev.formwork.constraint.OutputSpec.Answer;
import dev.formwork.generation.Sampling;
import dev.formwork.support.Internal;
import dev.formwork.web.RequestConstraints;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The request fields that the protocols share. Those that some route lacks are default
 * methods, which give the neutral value.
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

	@Nullable RequestConstraints constraints();

	/** Null for free text. */
	@Nullable Answer answer();

	/** Null for the server's default. */
	@Nullable Integer outputBudget();

	/** Any value names a partition of the prefix cache. */
	default @Nullable JsonNode promptCacheKey() {
		return null;
	}

	default @Nullable Boolean enableThinking() {
		return null;
	}

	default @Nullable Integer thinkingTokenBudget() {
		return null;
	}

	default @Nullable Map<String, @Nullable Object> chatTemplateKwargs() {
		return null;
	}

	default @Nullable ReasoningEffort reasoningEffort() {
		return null;
	}

	/** See {@link Sampling#topLogprobs()}. */
	default int alternatives() {
		return Sampling.NO_LOGPROBS;
	}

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

	/** What the route calls its {@link #stop()}. */
	default String stopParam() {
		return "stop";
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
