package dev.formwork.anthropic;

import java.util.List;
import java.util.Map;
import java.util.Objects;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.OutputSpec.Answer;
import dev.formwork.protocol.CommonOptions;
import dev.formwork.protocol.ReasoningEffort;
import dev.formwork.web.RequestConstraints;
import dev.formwork.web.SchemaValue;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.Valid;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The body of {@code POST /v1/messages}, and of the route that counts its tokens.
 *
 * @param system a string or an array of text blocks
 * @param maxTokens 0 only has the prompt read and cached
 * @param outputFormat the earlier place of {@code output_config.format}
 */
record MessagesRequest(@Nullable String model, @NotEmpty List<@NotNull @Valid Turn> messages, @Nullable JsonNode system,
		@JsonProperty("max_tokens") @Min(0) @Nullable Integer maxTokens, @Nullable Boolean stream,
		@JsonProperty("stop_sequences") @Nullable JsonNode stop,
		@DecimalMin("0") @DecimalMax("2") @Nullable Double temperature,
		@JsonProperty("top_p") @DecimalMin("0") @DecimalMax("1") @Nullable Double topP,
		@JsonProperty("top_k") @Min(-1) @Nullable Integer topK,
		@JsonProperty("min_p") @DecimalMin("0") @DecimalMax("1") @Nullable Double minP, @Nullable Long seed,
		@Nullable List<AnthropicTools.@NotNull @Valid Definition> tools,
		@JsonProperty("tool_choice") @Valid AnthropicTools.@Nullable Choice toolChoice,
		@Valid @Nullable Thinking thinking, @JsonProperty("output_config") @Valid @Nullable OutputConfig outputConfig,
		@JsonProperty("output_format") @Hidden @Valid @Nullable OutputFormat outputFormat,
		@Nullable RequestConstraints constraints,
		@JsonProperty("chat_template_kwargs") @Nullable Map<String, @Nullable Object> chatTemplateKwargs)
		implements
			CommonOptions {

	@Override
	public @Nullable Answer answer() {
		if (this.outputConfig != null && this.outputConfig.format() != null) {
			return this.outputConfig.format().toAnswer("output_config.format");
		}
		return (this.outputFormat != null) ? this.outputFormat.toAnswer("output_format") : null;
	}

	@Override
	public @Nullable Integer outputBudget() {
		return onlyCaches() ? Integer.valueOf(1) : this.maxTokens;
	}

	boolean onlyCaches() {
		return Objects.equals(this.maxTokens, 0);
	}

	/** In this protocol a model thinks only when it is asked to. */
	@Override
	public Boolean enableThinking() {
		return this.thinking != null && this.thinking.type() != Thinking.Type.DISABLED;
	}

	boolean showsThinking() {
		return this.thinking == null || !"omitted".equals(this.thinking.display());
	}

	@Override
	public @Nullable Integer thinkingTokenBudget() {
		return (this.thinking != null) ? this.thinking.budgetTokens() : null;
	}

	@Override
	public @Nullable ReasoningEffort reasoningEffort() {
		return (this.outputConfig != null) ? this.outputConfig.effort() : null;
	}

	@Override
	public String stopParam() {
		return "stop_sequences";
	}

	/**
	 * @param content a string or an array of blocks
	 */
	record Turn(@Schema(implementation = String.class, allowableValues = {
			"user", "assistant", "system" }) @NotNull(message = "is required") Speaker role,
			@Nullable JsonNode content){
	}

	enum Speaker {

		USER, ASSISTANT, SYSTEM

	}

	record Thinking(@Schema(implementation = String.class, allowableValues = {
			"disabled", "enabled", "adaptive" }) @NotNull(message = "is required") Type type,
			@JsonProperty("budget_tokens") @Min(0) @Nullable Integer budgetTokens, @Nullable String display){

		enum Type {

			ENABLED, ADAPTIVE, BETWEEN_TOOLS, DISABLED

		}

	}

	record OutputConfig(@Valid @Nullable OutputFormat format,
			@Schema(implementation = String.class) @Nullable ReasoningEffort effort) {
	}

	record OutputFormat(@NotNull(message = "is required") @Pattern(regexp = "json_schema",
			message = "must be json_schema") String type, @SchemaValue(required = true) JsonNode schema) {

		Answer toAnswer(String param) {
			return new Answer(Answer.Kind.JSON_SCHEMA, new OutputSpec.Schema(this.schema, false, param + ".schema"),
					null);
		}

	}

}
