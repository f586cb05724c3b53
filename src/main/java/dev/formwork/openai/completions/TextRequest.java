package dev.formwork.openai.completions;

import java.util.List;
import java.util.Map;
import java.util.Objects;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.Sampling;
import dev.formwork.openai.CompletionOptions;
import dev.formwork.openai.ResponseFormat;
import dev.formwork.protocol.ModelInput;
import dev.formwork.web.ApiException;
import dev.formwork.web.RequestConstraints;
import dev.formwork.web.SchemaValue;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.Valid;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

import org.springframework.util.StringUtils;

/**
 * The body of {@code POST /v1/completions}.
 *
 * @param prompt a string, a list of token ids, or a list of either
 * @param logprobs how many alternatives to give with each token's log probability
 */
record TextRequest(@Nullable String model, @Nullable JsonNode prompt, @Nullable Boolean echo, @Nullable Boolean stream,
		@JsonProperty("stream_options") @Nullable StreamOptions streamOptions,
		@JsonProperty("max_tokens") @Nullable Integer maxTokens,
		@JsonProperty("min_tokens") @Min(0) @Nullable Integer minTokens, @Min(1) @Nullable Integer n,
		@Nullable JsonNode stop, @DecimalMin("0") @DecimalMax("2") @Nullable Double temperature,
		@JsonProperty("top_p") @DecimalMin("0") @DecimalMax("1") @Nullable Double topP,
		@JsonProperty("top_k") @Min(-1) @Nullable Integer topK,
		@JsonProperty("min_p") @DecimalMin("0") @DecimalMax("1") @Nullable Double minP, @Nullable Long seed,
		@JsonProperty("frequency_penalty") @DecimalMin("-2") @DecimalMax("2") @Nullable Float frequencyPenalty,
		@JsonProperty("presence_penalty") @DecimalMin("-2") @DecimalMax("2") @Nullable Float presencePenalty,
		@JsonProperty("repetition_penalty") @DecimalMin("0.1") @DecimalMax("10") @Nullable Float repetitionPenalty,
		@JsonProperty("logit_bias") @Nullable Map<String, @NotNull @DecimalMin("-100") @DecimalMax("100") Float> logitBias,
		@Min(0) @Max(20) @Nullable Integer logprobs,
		@JsonProperty("response_format") @Valid @Nullable ResponseFormat responseFormat,
		@Nullable RequestConstraints constraints,
		@JsonProperty("prompt_cache_key") @Schema(implementation = String.class) @Nullable JsonNode promptCacheKey,
		@JsonProperty("json_schema") @SchemaValue @Nullable JsonNode jsonSchema,
		@JsonProperty("structured_outputs") @Nullable Map<String, JsonNode> structuredOutputs,
		@JsonProperty("guided_json") @Hidden @Nullable JsonNode guidedJson,
		@JsonProperty("guided_choice") @Hidden @Nullable JsonNode guidedChoice,
		@JsonProperty("guided_regex") @Hidden @Nullable JsonNode guidedRegex,
		@JsonProperty("guided_grammar") @Hidden @Nullable JsonNode guidedGrammar, @Hidden @Nullable JsonNode grammar,
		@Hidden @Nullable JsonNode format, @Hidden @Nullable String suffix,
		@JsonProperty("best_of") @Hidden @Nullable Integer bestOf) implements CompletionOptions {

	/** OpenAI's default. A document would not fit, so it applies to free text alone. */
	private static final int FREE_TEXT_TOKENS = 16;

	void refuseWhatIsNotOffered() {
		if (StringUtils.hasLength(this.suffix)) {
			throw ApiException.unsupported("suffix",
					"'suffix' is not offered. Write the model's own fill-in-the-middle tokens into the prompt.");
		}
		if (this.bestOf != null && this.bestOf > Objects.requireNonNullElse(this.n, 1)) {
			throw ApiException.unsupported("best_of",
					"'best_of' is not offered. Ask for 'n' choices, and compare their 'logprobs'.");
		}
		if (echoes() && (this.logprobs != null || !input().options().tokens().isEmpty())) {
			throw ApiException.unsupported("echo",
					"'echo' is not offered with 'logprobs', or for a prompt of token ids.");
		}
	}

	boolean echoes() {
		return Boolean.TRUE.equals(this.echo);
	}

	ModelInput input() {
		JsonNode prompt = Objects.requireNonNullElse(this.prompt, MissingNode.getInstance());
		List<JsonNode> prompts = (prompt.isArray() && !prompt.isEmpty() && !prompt.get(0).isNumber())
				? List.copyOf(prompt.values()) : List.of(prompt);
		if (prompts.stream().allMatch(JsonNode::isString)) {
			return ModelInput.rawTexts(prompts.stream().map(JsonNode::stringValue).toList());
		}
		if (prompts.stream().allMatch((ids) -> ids.isArray() && ids.valueStream().allMatch(JsonNode::isInt))) {
			return ModelInput.rawTokens(
					prompts.stream().map((ids) -> ids.valueStream().mapToInt(JsonNode::intValue).toArray()).toList());
		}
		throw ApiException.invalid("prompt", "must be a string, an array of token ids, or an array of either");
	}

	@Override
	public @Nullable Integer outputBudget() {
		return (this.maxTokens == null && answer() == null) ? Integer.valueOf(FREE_TEXT_TOKENS)
				: CompletionOptions.budget(this.maxTokens, "max_tokens");
	}

	@Override
	public int alternatives() {
		return Objects.requireNonNullElse(this.logprobs, Sampling.NO_LOGPROBS);
	}

}
