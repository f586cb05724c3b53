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
import dev.formwork.generation.ToolCall;
import dev.formwork.openai.CustomInput;
import dev.formwork.openai.Logprob;
import dev.formwork.openai.OpenAiTools;
import dev.formwork.openai.TokenUsage;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The reply to a chat request that is not streamed. */
record ChatCompletion(String id, String object, long created, String model, List<CompletionChoice> choices,
		TokenUsage usage) {

	static ChatCompletion of(String id, Generation generation, OpenAiTools tools, boolean withLogprobs) {
		List<Completion> completions = generation.completions();
		return new ChatCompletion(id, "chat.completion", Instant.now().getEpochSecond(), generation.model(),
				IntStream.range(0, completions.size())
					.mapToObj((index) -> CompletionChoice.of(index, completions.get(index), tools, withLogprobs))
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

		static CompletionChoice of(int index, Completion completion, OpenAiTools tools, boolean withLogprobs) {
			List<Call> calls = completion.calls()
				.stream()
				.map((call) -> Call.of(null, call, tools.called(call.name())))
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
	record Call(@Nullable Integer index, @Nullable String id, @Nullable String type, @Nullable CalledFunction function,
			@Nullable CalledCustom custom) {

		/** This API has no place for a namespace, so the name includes it. */
		static Call of(@Nullable Integer index, ToolCall call, OpenAiTools.ClientTool tool) {
			return tool.custom()
					? new Call(index, call.id(), "custom", null,
							new CalledCustom(call.name(), new CustomInput().append(call.arguments())))
					: new Call(index, call.id(), "function", new CalledFunction(call.name(), call.arguments()), null);
		}

	}

	@JsonInclude(Include.NON_NULL)
	record CalledCustom(@Nullable String name, String input) {
	}

	@JsonInclude(Include.NON_NULL)
	record CalledFunction(@Nullable String name, String arguments) {
	}

	record Logprobs(List<Logprob> content, @Nullable List<Logprob> refusal) {

		static Logprobs of(List<TokenLogprob> tokens) {
			return new Logprobs(Logprob.of(tokens), null);
		}

	}

}
