package dev.formwork.openai;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.OutputSpec.Answer;
import dev.formwork.protocol.CommonOptions;
import dev.formwork.support.Internal;
import dev.formwork.web.ApiException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The request fields that chat completions and text completions have in the same shape.
 */
@Internal
public interface CompletionOptions extends CommonOptions {

	@Nullable StreamOptions streamOptions();

	@Nullable Map<String, Float> logitBias();

	@Nullable ResponseFormat responseFormat();

	@Nullable JsonNode jsonSchema();

	@Nullable Map<String, JsonNode> structuredOutputs();

	@Nullable JsonNode guidedJson();

	@Nullable JsonNode guidedChoice();

	@Nullable JsonNode guidedRegex();

	@Nullable JsonNode guidedGrammar();

	@Nullable JsonNode grammar();

	@Nullable JsonNode format();

	@Override
	default @Nullable Answer answer() {
		return AnswerFields.of(this);
	}

	@Override
	default Map<Integer, Float> biases() {
		Map<Integer, Float> biases = new HashMap<>();
		Objects.requireNonNullElse(logitBias(), Map.<String, Float>of()).forEach((token, bias) -> {
			if (!token.matches("[0-9]{1,9}")) {
				throw ApiException.invalid("logit_bias",
						"must have token ids as keys, not " + ApiException.quote(token));
			}
			biases.put(Integer.valueOf(token), bias);
		});
		return biases;
	}

	default boolean streamsUsage() {
		StreamOptions options = streamOptions();
		return options != null && Boolean.TRUE.equals(options.includeUsage());
	}

	/** Reads a limit on the reply's tokens, and returns null for the server's default. */
	static @Nullable Integer budget(@Nullable Integer tokens, String param) {
		if (tokens != null && tokens < 1 && tokens != -1) {
			throw ApiException.invalid(param, "must be at least 1, or -1 for the server's default");
		}
		return (tokens == null || tokens == -1) ? null : tokens;
	}

	record StreamOptions(@JsonProperty("include_usage") @Nullable Boolean includeUsage) {
	}

}
