package dev.formwork.openai.chat;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.ConstraintReport;
import dev.formwork.generation.Completion;
import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationEvent;
import dev.formwork.generation.ToolCall;
import dev.formwork.openai.Chunks;
import dev.formwork.openai.CustomInput;
import dev.formwork.openai.OpenAiTools;
import dev.formwork.openai.TokenUsage;
import dev.formwork.openai.chat.ChatCompletion.Call;
import dev.formwork.openai.chat.ChatCompletion.CalledFunction;
import dev.formwork.openai.chat.ChatCompletion.Logprobs;
import dev.formwork.web.EventStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams a chat reply as chunks.
 * <p>
 * Clients concatenate the deltas, so the role, and a call's id and name, are sent only
 * once. Some clients stop at the first chunk that has usage, so usage comes last, in a
 * chunk of its own.
 */
final class ChatStream {

	private final EventStream stream;

	private final String id;

	private final Generation generation;

	private final long created = Instant.now().getEpochSecond();

	private final OpenAiTools tools;

	/** By choice: the input of its latest call, if that is to a custom tool. */
	private final Map<Integer, CustomInput> inputs = new HashMap<>();

	ChatStream(EventStream stream, String id, Generation generation, OpenAiTools tools) {
		this.tools = tools;
		this.stream = stream;
		this.id = id;
		this.generation = generation;
	}

	void run(int choices, boolean withUsage) {
		for (int index = 0; index < choices; index++) {
			send(new ChunkChoice(index, new Delta("assistant", "", null, null), null, null, null));
		}
		Chunks.relay(this.stream, this.generation, (event) -> send(choice(event)), () -> {
			if (withUsage) {
				send(List.of(), TokenUsage.of(this.generation.usage()));
			}
		});
	}

	private ChunkChoice choice(GenerationEvent event) {
		return switch (event) {
			case GenerationEvent.Reasoning(int choice, String text) ->
				new ChunkChoice(choice, new Delta(null, null, text, null), null, null, null);
			case GenerationEvent.Content content ->
				new ChunkChoice(content.choice(), new Delta(null, content.text(), null, null),
						content.logprobs().isEmpty() ? null : Logprobs.of(content.logprobs()), null, null);
			case GenerationEvent.CallBegun(int choice, int index, String id, String name) -> {
				OpenAiTools.ClientTool tool = this.tools.called(name);
				this.inputs.compute(choice, (_, _) -> tool.custom() ? new CustomInput() : null);
				yield calling(choice, Call.of(index, new ToolCall(id, name, ""), tool));
			}
			case GenerationEvent.Arguments(int choice, int index, String text) -> {
				CustomInput input = this.inputs.get(choice);
				yield calling(choice,
						(input != null)
								? new Call(index, null, null, null,
										new ChatCompletion.CalledCustom(null, input.append(text)))
								: new Call(index, null, null, new CalledFunction(null, text), null));
			}
			case GenerationEvent.Finished(int choice, Completion completion) ->
				new ChunkChoice(choice, new Delta(null, null, null, null), null,
						ChatCompletion.finishReason(completion), completion.report());
		};
	}

	private static ChunkChoice calling(int choice, Call call) {
		return new ChunkChoice(choice, new Delta(null, null, null, List.of(call)), null, null, null);
	}

	private void send(ChunkChoice choice) {
		send(List.of(choice), null);
	}

	private void send(List<ChunkChoice> choices, @Nullable TokenUsage usage) {
		this.stream
			.send(new Chunk(this.id, "chat.completion.chunk", this.created, this.generation.model(), choices, usage));
	}

	record Chunk(String id, String object, long created, String model, List<ChunkChoice> choices,
			@JsonInclude(Include.NON_NULL) @Nullable TokenUsage usage) {
	}

	record ChunkChoice(int index, Delta delta, @Nullable Logprobs logprobs,
			@JsonProperty("finish_reason") @Nullable String finishReason,
			@JsonInclude(Include.NON_NULL) @JsonProperty("constraint_report") @Nullable ConstraintReport constraintReport) {
	}

	@JsonInclude(Include.NON_NULL)
	record Delta(@Nullable String role, @Nullable String content,
			@JsonProperty("reasoning_content") @Nullable String reasoningContent,
			@JsonProperty("tool_calls") @Nullable List<Call> toolCalls) {
	}

}
