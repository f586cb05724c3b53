package dev.formwork.openai.completions;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.ConstraintReport;
import dev.formwork.generation.Completion;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.openai.TokenUsage;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/** The reply to a text completion, or one chunk of it. */
record TextCompletion(String id, String object, long created, String model, List<TextChoice> choices,
		@JsonInclude(Include.NON_NULL) @Nullable TokenUsage usage) {

	record TextChoice(int index, String text, @Nullable TextLogprobs logprobs,
			@JsonProperty("finish_reason") @Nullable String finishReason,
			@JsonInclude(Include.NON_NULL) @JsonProperty("constraint_report") @Nullable ConstraintReport constraintReport) {

		static TextChoice finished(int index, String text, @Nullable TextLogprobs logprobs, Completion completion) {
			return new TextChoice(index, text, logprobs, completion.finishReason().name().toLowerCase(Locale.ROOT),
					completion.report());
		}

	}

	/**
	 * This route's form of log probabilities, with a list for each property of the
	 * tokens.
	 *
	 * @param textOffset where each token begins, in code points from the start of the
	 * prompt
	 */
	record TextLogprobs(List<String> tokens, @JsonProperty("token_logprobs") List<Double> tokenLogprobs,
			@JsonProperty("top_logprobs") List<Map<String, Double>> topLogprobs,
			@JsonProperty("text_offset") List<Integer> textOffset) {

		static TextLogprobs of(List<TokenLogprob> tokens, int offset) {
			TextLogprobs all = new TextLogprobs(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(),
					new ArrayList<>());
			for (TokenLogprob token : tokens) {
				Map<String, Double> likeliest = new LinkedHashMap<>();
				token.alternatives().forEach((other) -> likeliest.putIfAbsent(textOf(other), other.logprob()));
				likeliest.putIfAbsent(textOf(token), token.logprob());
				all.tokens.add(textOf(token));
				all.tokenLogprobs.add(token.logprob());
				all.topLogprobs.add(likeliest);
				all.textOffset.add(offset);
				for (byte value : token.bytes()) {
					offset += Bytes.isContinuation(value) ? 0 : 1;
				}
			}
			return all;
		}

		private static String textOf(TokenLogprob token) {
			return new String(token.bytes(), StandardCharsets.UTF_8);
		}

	}

}
