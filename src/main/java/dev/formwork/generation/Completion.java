package dev.formwork.generation;

import java.util.List;
import java.util.function.Consumer;

import dev.formwork.constraint.ConstraintReport;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * One finished choice.
 *
 * @param logprobs of the content's tokens, if they were asked for
 * @param report null unless the request had a schema or tools, or there is an event to
 * report
 * @param stopString the one that ended the content, if any did
 */
public record Completion(String reasoning, String content, List<ToolCall> calls, List<TokenLogprob> logprobs,
		FinishReason finishReason, @Nullable ConstraintReport report, @Internal @Nullable String stopString) {

	public Completion(String reasoning, String content, List<ToolCall> calls, List<TokenLogprob> logprobs,
			FinishReason finishReason, @Nullable ConstraintReport report) {
		this(reasoning, content, calls, logprobs, finishReason, report, null);
	}

	public enum FinishReason {

		STOP, LENGTH, TOOL_CALLS

	}

	/**
	 * The events of a stream that would have this choice in as few as can be, without its
	 * end.
	 */
	@Internal
	public void replay(int choice, Consumer<GenerationEvent> listener) {
		if (!this.reasoning.isEmpty()) {
			listener.accept(new GenerationEvent.Reasoning(choice, this.reasoning));
		}
		if (!this.content.isEmpty()) {
			listener.accept(new GenerationEvent.Content(choice, this.content, this.logprobs));
		}
		for (int i = 0; i < this.calls.size(); i++) {
			ToolCall call = this.calls.get(i);
			listener.accept(new GenerationEvent.CallBegun(choice, i, call.id(), call.name()));
			listener.accept(new GenerationEvent.Arguments(choice, i, call.arguments()));
		}
	}

}
