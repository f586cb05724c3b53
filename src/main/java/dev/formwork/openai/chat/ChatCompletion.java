package dev.formwork.openai.chat;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.ConstraintReport;
import dev.formwork.generation.Completion;
import dev.formwork.generation.Generation;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.generation.Usage;
import dev.formwork.openai.Logprob;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The reply to a chat request that is not streamed. */
record ChatCompletion(String id, String object, long created, String model, List<CompletionChoice> choices,
		TokenUsage usage) {

	static ChatCompletion of(String id, Generation generation, boolean withLogprobs) {
		List<Completion> completions = generation.completions();
		return new ChatCompletion(id, "chat.completion", Instant.now().getEpochSecond(), generation.model(),
				IntStream.range(0, completions.size())
					.mapToObj((index) -> CompletionChoice.of(index, completions.get(index), withLogprobs))
					.toList(),
				TokenUsage.of(generation.usage()));
	}

	static String finishReason(Completion completion) {
		return completion.finishReason().name().toLowerCase(Locale.ROOT);
	}

	@Schema(name = "Choice")
	record CompletionChoice(int index, Reply message, @Nullable Logprobs logprobs,
			@JsonProperty("finish_reason") String finishReason,
			@JsonInclude(Include.NON_NULL) @JsonProperty("constraint_report") @Nullable ConstraintReport constraintReport) {

		static CompletionChoice of(int index, Completion completion, boolean withLogprobs) {
			List<Call> calls = completion.calls()
				.stream()
				.map((call) -> new Call(null, call.id(), "function", new CalledFunction(call.name(), call.arguments())))
				.toList();
			String content = (completion.content().isEmpty() && !calls.isEmpty()) ? null : completion.content();
			return new CompletionChoice(index, new Reply("assistant", content, null, completion.reasoning(), calls),
					withLogprobs ? Logprobs.of(completion.logprobs()) : null, ChatCompletion.finishReason(completion),
					completion.report());
		}

	}

	record Reply(String role, @Nullable String content, @Nullable String refusal,
			@JsonInclude(Include.NON_EMPTY) @JsonProperty("reasoning_content") String reasoningContent,
			@JsonInclude(Include.NON_EMPTY) @JsonProperty("tool_calls") List<Call> toolCalls) {
	}

	/** A call, or in a stream the part of it that is new. */
	@JsonInclude(Include.NON_NULL)
	record Call(@Nullable Integer index, @Nullable String id, @Nullable String type, CalledFunction function) {
	}

	@JsonInclude(Include.NON_NULL)
	record CalledFunction(@Nullable String name, String arguments) {
	}

	record Logprobs(List<Logprob> content, @Nullable List<Logprob> refusal) {

		static Logprobs of(List<TokenLogprob> tokens) {
			return new Logprobs(Logprob.of(tokens), null);
		}

	}

	record TokenUsage(@JsonProperty("prompt_tokens") int promptTokens,
			@JsonProperty("completion_tokens") int completionTokens, @JsonProperty("total_tokens") int totalTokens,
			@JsonProperty("prompt_tokens_details") PromptDetails promptTokensDetails,
			@JsonProperty("completion_tokens_details") CompletionDetails completionTokensDetails) {

		static TokenUsage of(Usage usage) {
			return new TokenUsage(usage.promptTokens(), usage.completionTokens(), usage.totalTokens(),
					new PromptDetails(usage.cachedTokens()), new CompletionDetails(usage.reasoningTokens(),
							usage.acceptedPredictionTokens(), usage.rejectedPredictionTokens()));
		}

	}

	record PromptDetails(@JsonProperty("cached_tokens") int cachedTokens) {
	}

	record CompletionDetails(@JsonProperty("reasoning_tokens") int reasoningTokens,
			@JsonProperty("accepted_prediction_tokens") int acceptedPredictionTokens,
			@JsonProperty("rejected_prediction_tokens") int rejectedPredictionTokens) {
	}

}
