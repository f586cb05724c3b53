package dev.formwork.openai.chat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.Sampling;
import dev.formwork.openai.CompletionOptions;
import dev.formwork.openai.ResponseFormat;
import dev.formwork.openai.ToolDefinition;
import dev.formwork.protocol.ModelInput;
import dev.formwork.protocol.ReasoningEffort;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import dev.formwork.web.RequestConstraints;
import dev.formwork.web.SchemaValue;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.Valid;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.NotNull;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

import static java.util.Objects.requireNonNullElse;

/** The body of {@code POST /v1/chat/completions}. */
record ChatRequest(@Nullable String model, @NotEmpty List<@NotNull @Valid ChatMessage> messages,
		@Nullable Boolean stream, @JsonProperty("stream_options") @Nullable StreamOptions streamOptions,
		@JsonProperty("max_tokens") @Nullable Integer maxTokens,
		@JsonProperty("max_completion_tokens") @Nullable Integer maxCompletionTokens,
		@JsonProperty("min_tokens") @Min(0) @Nullable Integer minTokens, @Min(1) @Nullable Integer n,
		@Nullable JsonNode stop, @DecimalMin("0") @DecimalMax("2") @Nullable Double temperature,
		@JsonProperty("top_p") @DecimalMin("0") @DecimalMax("1") @Nullable Double topP,
		@JsonProperty("top_k") @Min(-1) @Nullable Integer topK,
		@JsonProperty("min_p") @DecimalMin("0") @DecimalMax("1") @Nullable Double minP, @Nullable Long seed,
		@JsonProperty("frequency_penalty") @DecimalMin("-2") @DecimalMax("2") @Nullable Float frequencyPenalty,
		@JsonProperty("presence_penalty") @DecimalMin("-2") @DecimalMax("2") @Nullable Float presencePenalty,
		@JsonProperty("repetition_penalty") @DecimalMin("0.1") @DecimalMax("10") @Nullable Float repetitionPenalty,
		@JsonProperty("logit_bias") @Nullable Map<String, @NotNull @DecimalMin("-100") @DecimalMax("100") Float> logitBias,
		@Nullable Boolean logprobs, @JsonProperty("top_logprobs") @Min(0) @Max(20) @Nullable Integer topLogprobs,
		@JsonProperty("response_format") @Valid @Nullable ResponseFormat responseFormat,
		@Nullable RequestConstraints constraints, @Nullable List<@NotNull @Valid ToolDefinition> tools,
		@JsonProperty("tool_choice") @Nullable JsonNode toolChoice,
		@JsonProperty("parallel_tool_calls") @Nullable Boolean parallelToolCalls,
		@JsonProperty("prompt_cache_key") @Schema(implementation = String.class) @Nullable JsonNode promptCacheKey,
		@Schema(implementation = Prediction.class) @Nullable JsonNode prediction,
		@JsonProperty("enable_thinking") @Nullable Boolean enableThinking,
		@JsonProperty("thinking_token_budget") @Min(-1) @Nullable Integer thinkingTokenBudget,
		@JsonProperty("reasoning_effort") @Schema(
				implementation = String.class) @Nullable ReasoningEffort reasoningEffort,
		@JsonProperty("chat_template_kwargs") @Nullable Map<String, @Nullable Object> chatTemplateKwargs,
		@JsonProperty("json_schema") @SchemaValue @Nullable JsonNode jsonSchema,
		@JsonProperty("structured_outputs") @Nullable Map<String, JsonNode> structuredOutputs,
		@JsonProperty("guided_json") @Hidden @Nullable JsonNode guidedJson,
		@JsonProperty("guided_choice") @Hidden @Nullable JsonNode guidedChoice,
		@JsonProperty("guided_regex") @Hidden @Nullable JsonNode guidedRegex,
		@JsonProperty("guided_grammar") @Hidden @Nullable JsonNode guidedGrammar, @Hidden @Nullable JsonNode grammar,
		@Hidden @Nullable JsonNode format,
		@JsonProperty("continue_final_message") @Schema(
				implementation = Boolean.class) @Nullable JsonNode continueFinalMessage,
		@Schema(implementation = String.class, allowableValues = {
				"disabled", "auto" }) @Nullable JsonNode truncation,
		@Hidden @Nullable List<JsonNode> functions,
		@Hidden @Nullable List<String> modalities) implements CompletionOptions{

	void refuseWhatIsNotOffered() {
		if (this.functions != null && !this.functions.isEmpty()) {
			throw ApiException.unsupported("functions", "'functions' is not offered. Send them as 'tools'.");
		}
		if (this.modalities != null && !this.modalities.stream().allMatch("text"::equals)) {
			throw ApiException.unsupported("modalities", "Only text output is offered.");
		}
	}

	ModelInput input() {
		return ModelInput.conversation(
				IntStream.range(0, this.messages.size())
					.mapToObj((i) -> this.messages.get(i).toMessage("messages[" + i + "]"))
					.toList(),
				JsonFields.isTrue(this.continueFinalMessage), JsonFields.stringOrEmpty(this.truncation).equals("auto"));
	}

	@Override
	public @Nullable Integer outputBudget() {
		return (this.maxCompletionTokens != null)
				? CompletionOptions.budget(this.maxCompletionTokens, "max_completion_tokens")
				: CompletionOptions.budget(this.maxTokens, "max_tokens");
	}

	@Override
	public int alternatives() {
		int alternatives = requireNonNullElse(this.topLogprobs, 0);
		if (Boolean.TRUE.equals(this.logprobs)) {
			return alternatives;
		}
		if (alternatives > 0) {
			throw ApiException.invalid("top_logprobs", "needs 'logprobs' to be true");
		}
		return Sampling.NO_LOGPROBS;
	}

	/** A prediction cannot change the reply, so one of another shape is no error. */
	@Override
	public String predictedText() {
		JsonNode content = (this.prediction != null) ? this.prediction.path("content") : MissingNode.getInstance();
		return (content.isArray() ? content.valueStream().map((part) -> part.path("text")) : Stream.of(content))
			.filter(JsonNode::isString)
			.map(JsonNode::stringValue)
			.collect(Collectors.joining());
	}

	/** The usual shape of {@code prediction}, for the API's description. */
	record Prediction(@Schema(allowableValues = "content") String type, String content) {
	}

}
