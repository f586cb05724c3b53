package dev.formwork.generation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.generation.Completion.FinishReason;
import dev.formwork.generation.FallbackRecorder.Finding;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.prompt.Question;
import dev.formwork.generation.scheduler.SequenceEvent;

/**
 * Puts a {@link Questionnaire} to the model. For the request's thread.
 * <p>
 * Each question is a sequence whose whole reply is one scored label. Their prompts begin
 * alike, so the scheduler reads the text once and gives each a copy of that cache. Only a
 * few are under way at a time, since each holds the whole text's tokens.
 */
final class Questions implements Generation.Work {

	private final List<Question> questions;

	private final int mostAtOnce;

	private final IntFunction<Prepared> preparer;

	private final RequestTrace trace;

	private final FallbackRecorder fallbacks;

	private final Mailbox mailbox;

	/** By the question's index. */
	private final Map<Integer, SequenceLauncher.Launched> running = new HashMap<>();

	private final List<List<Double>> probabilities;

	private int[] firstPrompt = new int[0];

	private int asked;

	private int promptTokens;

	private int cachedTokens;

	private int answerTokens;

	/**
	 * @param preparer compiles the question with an index, and writes its prompt
	 */
	Questions(List<Question> questions, int mostAtOnce, IntFunction<Prepared> preparer, RequestTrace trace,
			FallbackRecorder fallbacks, Mailbox mailbox) {
		this.questions = questions;
		this.mostAtOnce = mostAtOnce;
		this.preparer = preparer;
		this.trace = trace;
		this.fallbacks = fallbacks;
		this.mailbox = mailbox;
		this.probabilities = new ArrayList<>(Collections.nCopies(questions.size(), List.of()));
	}

	@Override
	public void start() {
		while (this.running.size() < this.mostAtOnce && this.asked < this.questions.size()) {
			ask(this.asked);
			this.asked++;
		}
	}

	private void ask(int index) {
		Prepared question = this.preparer.apply(index);
		int[] prompt = question.prompt();
		int shared = Arrays.mismatch(this.firstPrompt, prompt);
		int own = (shared >= 0) ? prompt.length - shared : 0;
		this.promptTokens += own;
		if (index == 0) {
			this.firstPrompt = prompt;
		}
		else {
			this.trace.addPromptTokens(own);
		}
		this.running.put(index,
				question.launcher()
					.startReply(index, prompt, new SplittableRandom(0),
							(event) -> this.mailbox.post((_) -> onEvent(index, event))));
	}

	private void onEvent(int index, SequenceEvent event) {
		switch (event) {
			case SequenceEvent.Token _ -> this.answerTokens++;
			case SequenceEvent.Fallback(FallbackEvent fallback) -> this.fallbacks.record(new Finding(fallback, null));
			case SequenceEvent.End(Outcome outcome) -> finish(index, outcome);
			case SequenceEvent.Dropped _ -> throw new GenerationException(Kind.MODEL_UNAVAILABLE,
					"The model stopped before the questions were answered.");
			// What the model would have written in place of a label is of no use here.
			case SequenceEvent.Drafted _, SequenceEvent.Conflicted _, SequenceEvent.Release _ -> {
			}
		}
	}

	private void finish(int index, Outcome outcome) {
		if (outcome == Outcome.FAILED
				|| this.fallbacks.has((event) -> event.type() == FallbackEvent.Type.ENGINE_FAULT)) {
			throw new GenerationException(Kind.ENGINE_FAULT, "The engine failed while it was answering a question. "
					+ "The request is not at fault; the server's log has the cause under " + this.trace.id() + ".");
		}
		SequenceLauncher.Launched ended = Objects.requireNonNull(this.running.remove(index));
		Map<String, Double> scored = Objects.requireNonNull(ended.labels()).latestProbabilities();
		if (!scored.isEmpty()) {
			this.probabilities.set(index,
					this.questions.get(index)
						.labels()
						.stream()
						.map((label) -> Objects.requireNonNull(scored.get('"' + label + '"')))
						.toList());
		}
		this.cachedTokens += (index == 0) ? ended.trace().cachedTokens() : 0;
		start();
	}

	/**
	 * Of each option of a question; none if the request ended before they were scored.
	 */
	List<Double> probabilities(int index) {
		return this.probabilities.get(index);
	}

	@Override
	public boolean isFinished() {
		return this.running.isEmpty() && this.asked == this.questions.size();
	}

	/** They have no text, and only tell which questions were answered. */
	@Override
	public List<Completion> completions() {
		return this.probabilities.stream()
			.map((scored) -> new Completion("", "", List.of(), List.of(),
					scored.isEmpty() ? FinishReason.LENGTH : FinishReason.STOP, null))
			.toList();
	}

	/** What the prompts have in common counts once. */
	@Override
	public Usage usage() {
		return new Usage(this.promptTokens, this.cachedTokens, this.answerTokens, 0);
	}

	@Override
	public void cancel() {
		this.running.values().forEach((launched) -> launched.sequence().cancel());
	}

	/** A question that is ready for the scheduler. */
	@SuppressWarnings("ArrayRecordComponent")
	record Prepared(int[] prompt, SequenceLauncher launcher) {
	}

}
