package dev.formwork.generation;

import java.util.List;

import dev.formwork.constraint.ConstraintReport;
import org.jspecify.annotations.Nullable;

/**
 * One finished choice.
 *
 * @param logprobs of the content's tokens, if they were asked for
 * @param report null unless the request had a schema or tools
 */
public record Completion(String reasoning, String content, List<ToolCall> calls, List<TokenLogprob> logprobs,
		FinishReason finishReason, @Nullable ConstraintReport report) {

	public enum FinishReason {

		STOP, LENGTH, TOOL_CALLS

	}

}
