package dev.formwork.generation;

import java.util.List;
import java.util.Objects;

/** The {@code n} replies to each of a request's prompts, which all run at once. */
final class Choices implements Generation.Work {

	private final List<Group> groups;

	private final List<ChoiceRunner> runners;

	Choices(List<Group> groups) {
		this.groups = groups;
		this.runners = groups.stream().flatMap((group) -> group.runners().stream()).toList();
	}

	@Override
	public void start() {
		this.groups.forEach((group) -> group.runners().forEach((runner) -> runner.start(group.prompt())));
	}

	@Override
	public boolean isFinished() {
		return this.runners.stream().allMatch((runner) -> runner.completion() != null);
	}

	@Override
	public List<Completion> completions() {
		return this.runners.stream().map((runner) -> Objects.requireNonNull(runner.completion())).toList();
	}

	@Override
	public Usage usage() {
		return new Usage(this.groups.stream().mapToInt((group) -> group.prompt().length).sum(),
				this.groups.stream().mapToInt((group) -> group.runners().getFirst().cachedTokens()).sum(),
				this.runners.stream().mapToInt(ChoiceRunner::completionTokens).sum(),
				this.runners.stream().mapToInt(ChoiceRunner::reasoningTokens).sum(),
				this.runners.stream().mapToInt(ChoiceRunner::acceptedGuesses).sum(),
				this.runners.stream().mapToInt(ChoiceRunner::rejectedGuesses).sum());
	}

	@Override
	public void cancel() {
		this.runners.forEach(ChoiceRunner::cancel);
	}

	/** The replies to one prompt. */
	@SuppressWarnings("ArrayRecordComponent")
	record Group(int[] prompt, List<ChoiceRunner> runners) {
	}

}
