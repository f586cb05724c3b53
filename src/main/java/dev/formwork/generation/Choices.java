package dev.formwork.generation;

import java.util.List;
import java.util.Objects;

/** The {@code n} replies to one prompt, which all run at once. */
final class Choices implements Generation.Work {

	private final int[] prompt;

	private final List<ChoiceRunner> runners;

	Choices(int[] prompt, List<ChoiceRunner> runners) {
		this.prompt = prompt;
		this.runners = runners;
	}

	@Override
	public void start() {
		this.runners.forEach((runner) -> runner.start(this.prompt));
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
		return new Usage(this.prompt.length, this.runners.getFirst().cachedTokens(),
				this.runners.stream().mapToInt(ChoiceRunner::completionTokens).sum(),
				this.runners.stream().mapToInt(ChoiceRunner::reasoningTokens).sum(),
				this.runners.stream().mapToInt(ChoiceRunner::acceptedGuesses).sum(),
				this.runners.stream().mapToInt(ChoiceRunner::rejectedGuesses).sum());
	}

	@Override
	public void cancel() {
		this.runners.forEach(ChoiceRunner::cancel);
	}

}
