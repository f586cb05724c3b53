package dev.formwork.generation;

import java.util.List;

/** New output of one choice, or its end. Its text is always whole characters. */
public sealed interface GenerationEvent {

	/** The choice's index. */
	int choice();

	record Reasoning(int choice, String text) implements GenerationEvent {
	}

	record Content(int choice, String text, List<TokenLogprob> logprobs) implements GenerationEvent {
	}

	/**
	 * A call has its name, and its arguments follow.
	 *
	 * @param index the call's place among the choice's calls
	 */
	record CallBegun(int choice, int index, String id, String name) implements GenerationEvent {
	}

	record Arguments(int choice, int index, String text) implements GenerationEvent {
	}

	record Finished(int choice, Completion completion) implements GenerationEvent {
	}

}
