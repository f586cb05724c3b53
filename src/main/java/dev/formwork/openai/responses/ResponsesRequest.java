package dev.formwork.openai.responses;

import java.util.List;
import java.util.Map;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.OutputSpec.Answer;
import dev.formwork.generation.Message;
import dev.formwork.generation.Sampling;
import dev.formwork.openai.ResponseFormat;
import dev.formwork.openai.ToolDefinition;
import dev.formwork.protocol.CommonOptions;
import dev.formwork.protocol.ModelInput;
import dev.formwork.protocol.ReasoningEffort;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import dev.formwork.web.RequestConstraints;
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

/**
 * The body of {@code POST /v1/responses}.
 *
 * @param input a string or an array of items
 */
record ResponsesRequest(@Nullable String model, @Nullable JsonNode input, @Nullable String instructions,
		@Valid @Nullable TextOptions text, @Nullable ReasoningOptions reasoning, @Nullable Boolean stream,
		@JsonProperty("max_output_tokens") @Min(1) @Nullable Integer maxOutputTokens, @Nullable List<String> include,
		@JsonProperty("top_logprobs") @Min(0) @Max(20) @Nullable Integer topLogprobs,
		@Nullable Map<String, String> metadata, @DecimalMin("0") @DecimalMax("2") @Nullable Double temperature,
		@JsonProperty("top_p") @DecimalMin("0") @DecimalMax("1") @Nullable Double topP,
		@JsonProperty("top_k") @Min(-1) @Nullable Integer topK,
		@JsonProperty("min_p") @DecimalMin("0") @DecimalMax("1") @Nullable Double minP, @Nullable Long seed,
		@Nullable RequestConstraints constraints, @Nullable List<@NotNull @Valid ToolDefinition> tools,
		@JsonProperty("tool_choice") @Nullable JsonNode toolChoice,
		@JsonProperty("parallel_tool_calls") @Nullable Boolean parallelToolCalls,
		@JsonProperty("prompt_cache_key") @Schema(implementation = String.class) @Nullable JsonNode promptCacheKey,
		@JsonProperty("enable_thinking") @Nullable Boolean enableThinking,
		@JsonProperty("thinking_token_budget") @Min(-1) @Nullable Integer thinkingTokenBudget,
		@JsonProperty("chat_template_kwargs") @Nullable Map<String, @Nullable Object> chatTemplateKwargs,
		@JsonProperty("previous_response_id") @Nullable String previousResponseId,
		@Schema(implementation = Boolean.class) @Nullable JsonNode store,
		@Schema(implementation = String.class, allowableValues = {
				"disabled", "auto" }) @Nullable JsonNode truncation,
		@JsonProperty("continue_final_message") @Schema(
				implementation = Boolean.class) @Nullable JsonNode continueFinalMessage,
		@Hidden @Nullable JsonNode conversation, @Hidden @Nullable JsonNode prompt,
		@Hidden @Nullable Boolean background,
		@JsonProperty("response_format") @Hidden @Nullable JsonNode responseFormat,
		@JsonProperty("structured_outputs") @Hidden @Nullable JsonNode structuredOutputs,
		@JsonProperty("json_schema") @Hidden @Nullable JsonNode jsonSchema,
		@Hidden @Nullable JsonNode grammar) implements CommonOptions{

	private static final String USE_TEXT_FORMAT = "on this route a schema goes in 'text.format'.";

	void refuseWhatIsNotOffered() {

		refuse("conversation", this.conversation, "go on from a response with 'previous_response_id'.");
		refuse("prompt", this.prompt, "there are no saved prompts here. Send the text in 'instructions'.");
		refuse("response_format", this.responseFormat, USE_TEXT_FORMAT);
		refuse("structured_outputs", this.structuredOutputs, USE_TEXT_FORMAT);
		refuse("json_schema", this.jsonSchema, USE_TEXT_FORMAT);
		refuse("grammar", this.grammar, "on this route a grammar goes in the 'format' of a custom tool.");
		if (Boolean.TRUE.equals(this.background)) {
			throw ApiException.unsupported("background",
					"'background' is not offered: a request ends with its connection. Use 'stream'.");
		}
	}

	private static void refuse(String param, @Nullable JsonNode value, String reason) {
		if (JsonFields.present(value) != null) {
			throw ApiException.unsupported(param, "'" + param + "' is not offered: " + reason);
		}
	}

	ModelInput toInput(List<Message> messages) {
		return ModelInput.conversation(messages, JsonFields.isTrue(this.continueFinalMessage), truncates());
	}

	boolean truncates() {
		return JsonFields.stringOrEmpty(this.truncation).equals("auto");
	}

	/** A response is stored unless the request says no. */
	boolean allowsStoring() {
		return this.store == null || this.store.asBoolean(true) || this.store.isNull();
	}

	@Override
	public @Nullable Answer answer() {
		return (this.text != null && this.text.format() != null) ? this.text.format().toAnswer("text.format") : null;
	}

	@Override
	public @Nullable ReasoningEffort reasoningEffort() {
		return (this.reasoning != null) ? this.reasoning.effort() : null;
	}

	@Override
	public @Nullable Integer outputBudget() {
		return this.maxOutputTokens;
	}

	@Override
	public int alternatives() {
		if (this.topLogprobs != null && this.topLogprobs > 0) {
			return this.topLogprobs;
		}
		return (this.include != null && this.include.contains("message.output_text.logprobs")) ? 0
				: Sampling.NO_LOGPROBS;
	}

	record TextOptions(@Valid @Nullable ResponseFormat format) {
	}

	record ReasoningOptions(@Schema(implementation = String.class) @Nullable ReasoningEffort effort) {
	}

}
