package dev.formwork.generation.scheduler;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.DecodingListener;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.JsonSchemaLogitsProcessor;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.Place;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.labels.LabelChooser;
import dev.formwork.constraint.labels.Scoring;
import dev.formwork.constraint.reply.OddsRecorder;
import dev.formwork.generation.Sampling;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.generation.speculation.Drafter;
import dev.formwork.generation.speculation.Experience;
import dev.formwork.generation.speculation.Guess;
import dev.formwork.generation.speculation.Speculator;
import dev.formwork.support.Internal;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/**
 * A prompt and the tokens generated after it. A request's thread creates a sequence,
 * submits it and may cancel it. Everything else happens on the model's thread.
 * <p>
 * The sequence's logits processor decides which tokens join it. One call to the processor
 * can write no token, one, or many: once {@code "na} begins a key, jump-forward may write
 * {@code me} and {@code ":} without the model. The processor reports them through
 * callbacks, which append the tokens and put events into an outbox. When the call
 * returns, the outbox is published to the request's thread, and a sampled token is given
 * its log probability.
 * <p>
 * A step that would choose between labels writes no token. The sequence keeps that step's
 * logits and mask, and offers the scheduler a {@link #scoring()} in place of tokens to
 * read. When the labels have their scores, {@link #resume} finishes the step.
 */
@Internal
public final class Sequence {

	private final Owner owner;

	private final Purpose purpose;

	private final SequenceObserver observer;

	private final Consumer<SequenceEvent> events;

	private final int promptLength;

	private final int maxTokens;

	private final SequenceSampler sampling;

	private final JsonSchemaLogitsProcessor processor;

	private final Queue<SequenceEvent> outbox = new ArrayDeque<>();

	private final @Nullable OddsRecorder odds;

	private final @Nullable LabelChooser labels;

	/** Null unless the sequence has paused to score labels. */
	private @Nullable Pause pause;

	/** The tokens in the longest baseline that it has had to score. */
	private int baselineLength;

	/** Where the reply stands after its latest token. */
	private Place place;

	private int[] tokens;

	private int length;

	/** Whether the processor has written its unasked tokens since it was last called. */
	private boolean unaskedWritten;

	private final Speculator speculator;

	/** Null unless a pass that has read a draft is being sampled from. */
	private @Nullable Draft draft;

	private volatile boolean cancelled;

	/**
	 * @param events is called on the model's thread, and must never block
	 */
	public Sequence(Owner owner, Purpose purpose, Input input,
			Function<DecodingListener, JsonSchemaLogitsProcessor> processors, SequenceObserver observer,
			Consumer<SequenceEvent> events) {
		this.owner = owner;
		this.purpose = purpose;
		this.observer = observer;
		this.events = events;
		// Shared with the request's other sequences until the first token makes a copy.
		this.tokens = input.prompt();
		this.length = this.tokens.length;
		this.promptLength = this.tokens.length;
		this.maxTokens = input.maxTokens();
		this.sampling = new SequenceSampler(input.sampling(), input.random(), input.vocabulary());
		this.processor = processors.apply(new ProcessorListener());
		this.odds = input.odds();
		this.labels = input.labels();
		this.place = this.processor.place();
		this.speculator = new Speculator(owner.requestId(), input.drafters(), this.place);
		observer.onCreated(this.place);
	}

	/** Ends this sequence alone, with no further event. Any thread may call this. */
	public void cancel() {
		this.cancelled = true;
		this.observer.onOver();
	}

	boolean isOver() {
		return this.cancelled || this.processor.isFinished() || this.owner.cancellation().isCancelled();
	}

	Owner owner() {
		return this.owner;
	}

	boolean isLookahead() {
		return this.purpose == Purpose.LOOKAHEAD;
	}

	SequenceObserver observer() {
		return this.observer;
	}

	/** The prompt and the reply so far, in the first {@link #length()} places. */
	int[] tokens() {
		return this.tokens;
	}

	int length() {
		return this.length;
	}

	int promptLength() {
		return this.promptLength;
	}

	int maxLength() {
		return this.promptLength + this.maxTokens;
	}

	/**
	 * The indexes of the tokens whose logits the next pass must give. The last token's
	 * are sampled from. The others each precede a forced token inside a value, and show
	 * what the model would have written in its place.
	 */
	int[] tokensNeedingLogits() {
		IntStream beforeForced = IntStream.of(this.processor.unjudgedPositions())
			.map((position) -> this.promptLength + position - 1);
		return IntStream.concat(beforeForced, IntStream.of(this.length - 1)).toArray();
	}

	int firstTokenNeedingLogits() {
		int unjudged = this.processor.firstUnjudgedPosition();
		return ((unjudged >= 0) ? this.promptLength + unjudged : this.length) - 1;
	}

	/** Whether the next {@link #sample} reads the logits of forbidden tokens too. */
	boolean needsAllLogits() {
		return this.processor.needsAllLogits() || (this.odds != null && this.odds.needsAllLogits(this.place));
	}

	/** Calls the processor, and publishes what it writes, even if it then fails. */
	void withProcessor(Consumer<JsonSchemaLogitsProcessor> call) {
		this.unaskedWritten = false;
		try {
			call.accept(this.processor);
		}
		finally {
			publish(null);
		}
	}

	/**
	 * Has the processor write the tokens that need no logits. A second call does nothing,
	 * so the reply does not depend on how its tokens fall into steps.
	 */
	void writeUnasked(boolean forcing, int logitRows) {
		if (!this.unaskedWritten) {
			withProcessor((processor) -> processor.writeUnasked(forcing, logitRows));
			this.unaskedWritten = true;
		}
	}

	/** Guesses at the next tokens, up to so many. */
	List<Guess> guess(Experience experience, int mostTokens, boolean forcing) {
		return this.speculator.guess(experience, mostTokens, forcing);
	}

	/** Its request may keep a sequence long after it is over. */
	void stopGuessing() {
		this.speculator.stop();
	}

	/** Has the tokens that are written until {@link #endDraft()} set against a draft. */
	void beginDraft(Draft draft) {
		this.draft = draft;
		this.observer.onDrafted(draft.guesses());
		this.events.accept(new SequenceEvent.Drafted(draft.guesses()));
	}

	/** Whether every token since the draft began is the draft's. */
	boolean followsDraft() {
		return this.draft != null && this.draft.agreedLength(this.tokens, this.length) == this.length;
	}

	void endDraft() {
		this.draft = null;
	}

	/** Sets {@code allowed} to the tokens that may be sampled next. */
	void computeMask(AllowedTokens allowed) {
		long start = System.nanoTime();
		this.processor.allow(allowed);
		this.observer.onMasked(System.nanoTime() - start);
		this.sampling.enforceMinTokens(this.length - this.promptLength, allowed);
	}

	/**
	 * Shows the processor the row that the oldest unjudged forced token would have been
	 * sampled from.
	 */
	void judgeForced(float[] logits) {
		if (this.odds != null) {
			this.odds.afterForcing(this.processor.firstUnjudgedPosition(), logits);
		}
		withProcessor((processor) -> processor.judgeForced(logits));
	}

	/** Writes the next token, or pauses to score labels. */
	void sample(float[] logits, AllowedTokens allowed, Sampler sampler) {
		float[] kept = (this.labels != null) ? this.labels.startAt(this.place, this.tokens, this.length, logits) : null;
		if (kept != null) {
			this.pause = new Pause(kept, allowed.copy(), null);
			resume(sampler);
		}
		else {
			write(logits, allowed, sampler);
		}
	}

	/** What the model has to score before the sequence can go on, if anything. */
	@Nullable Scoring scoring() {
		return (this.pause != null) ? this.pause.scoring() : null;
	}

	/** How many tokens it may need a second KV cache for. */
	int baselineLength() {
		return this.baselineLength;
	}

	/** Moves a paused sequence on to its next scoring, or to the label that has won. */
	void resume(Sampler sampler) {
		Pause paused = this.pause;
		if (paused == null || this.labels == null) {
			return;
		}
		Scoring next = this.labels.scoring();
		if (next != null) {
			int[] context = next.context();
			this.baselineLength = Math.max(this.baselineLength, (context != null) ? context.length : 0);
			this.pause = new Pause(paused.logits(), paused.allowed(), next);
			return;
		}
		this.pause = null;
		Map<String, Double> probabilities = this.labels.decide((labels) -> this.sampling.draw(labels, sampler));
		if (this.odds != null) {
			this.odds.onScored(probabilities);
		}
		write(paused.logits(), paused.allowed(), sampler);
	}

	/** Gives up a pause, because the cache that it depends on is gone. */
	void abandonScoring() {
		if (this.pause != null && this.labels != null) {
			this.pause = null;
			this.labels.abandon();
		}
	}

	/** Samples a token, and samples again without it if the processor turns it down. */
	private void write(float[] logits, AllowedTokens allowed, Sampler sampler) {
		if (this.odds != null) {
			this.odds.beforeSampling(this.place, logits);
		}
		AllowedTokens towards = (this.labels != null)
				? this.labels.towardsWinner(this.place, this.tokens[this.length - 1], allowed) : null;
		if (towards == null) {
			withProcessor((processor) -> processor.adjust(logits, allowed));
		}
		else if (writeLabel(Objects.requireNonNull(this.labels), towards, logits, allowed, sampler)) {
			return;
		}
		this.sampling.applyBiasAndPenalties(logits);
		while (true) {
			int token = this.sampling.sample(logits, allowed, sampler);
			if (offer(token, this.sampling.logprobOfSampled(token, logits, allowed, sampler))) {
				return;
			}
			allowed.remove(token);
		}
	}

	/** Writes a token of the label that has won, unless the processor turns it down. */
	private boolean writeLabel(LabelChooser labels, AllowedTokens towards, float[] logits, AllowedTokens allowed,
			Sampler sampler) {
		int token = sampler.likeliest(logits, towards);
		if (token != sampler.likeliest(logits, allowed)) {
			labels.onDetour(this.length - this.promptLength);
		}
		withProcessor((processor) -> processor.adjust(logits, labels.modelLeavesList() ? towards : allowed.copy()));
		return offer(token, this.sampling.logprobOfSampled(token, logits, allowed, sampler));
	}

	private boolean offer(int token, @Nullable TokenLogprob logprob) {
		this.unaskedWritten = false;
		try {
			return this.processor.offer(token);
		}
		finally {
			publish(logprob);
		}
	}

	/**
	 * @param sampledLogprob that of the sampled token, if the outbox has one
	 */
	private void publish(@Nullable TokenLogprob sampledLogprob) {
		for (SequenceEvent event = this.outbox.poll(); event != null; event = this.outbox.poll()) {
			if (event instanceof SequenceEvent.Token token) {
				event = new SequenceEvent.Token(token.id(), token.origin(), token.pieces(),
						(token.origin() == Origin.SAMPLED) ? sampledLogprob
								: this.sampling.logprobOfUnsampled(token.id()),
						token.guessed());
			}
			this.events.accept(event);
		}
	}

	/** Tells the request that the model has stopped. */
	void drop(String reason) {
		this.cancelled = true;
		this.events.accept(new SequenceEvent.Dropped(reason));
	}

	private void append(int token) {
		if (this.length == this.tokens.length) {
			this.tokens = Arrays.copyOf(this.tokens, this.length + Math.max(256, this.length / 4));
		}
		this.tokens[this.length++] = token;
		this.sampling.count(token);
	}

	/**
	 * The request that a sequence belongs to.
	 *
	 * @param arrival by {@link System#nanoTime()}
	 * @param onAdmission runs on the model's thread when a sequence first has its turn
	 */
	public record Owner(String requestId, Tenant tenant, long arrival, CancellationToken cancellation,
			Runnable onAdmission) {
	}

	/**
	 * What to continue, how far, and how to choose the tokens.
	 *
	 * @param prompt shared, and not to be changed
	 * @param odds null unless the values' confidences are to be worked out
	 * @param labels null if labels are sampled as other values are
	 * @param drafters null if nothing is to be guessed for it
	 */
	@SuppressWarnings("ArrayRecordComponent")
	public record Input(int[] prompt, int maxTokens, Sampling sampling, SplittableRandom random, Vocabulary vocabulary,
			@Nullable OddsRecorder odds, @Nullable LabelChooser labels,
			@Nullable BiFunction<Experience, Place, Drafter> drafters) {
	}

	/** A step that waits for the scores of labels. */
	@SuppressWarnings("ArrayRecordComponent")
	private record Pause(float[] logits, AllowedTokens allowed, @Nullable Scoring scoring) {
	}

	public enum Purpose {

		REPLY,

		/**
		 * Shows what the model would have written, without a mask or with a reminder. Its
		 * cache is kept only in place of one that it took.
		 */
		LOOKAHEAD

	}

	private final class ProcessorListener implements DecodingListener {

		@Override
		public void onToken(int token, Origin origin, List<Piece> pieces) {
			append(token);
			Place before = Sequence.this.place;
			Sequence.this.place = Sequence.this.processor.place();
			Sequence.this.observer.onToken(token, origin, pieces, Sequence.this.place);
			boolean guessed = origin == Origin.SAMPLED && followsDraft();
			if (guessed) {
				Sequence.this.observer.onGuessed();
			}
			Sequence.this.outbox.add(new SequenceEvent.Token(token, origin, pieces, null, guessed));
			Sequence.this.speculator.onToken(token, origin == Origin.SAMPLED, Sequence.this.place);
			if (Sequence.this.odds != null) {
				Sequence.this.odds.onToken(before, token, origin);
			}
			if (Sequence.this.labels != null) {
				Sequence.this.labels.onToken(length() - promptLength() - 1, pieces, Sequence.this.place);
			}
		}

		@Override
		public void onFallback(FallbackEvent event) {
			Sequence.this.outbox.add(new SequenceEvent.Fallback(event));
		}

		@Override
		public void onConflict(Conflict conflict) {
			if (Sequence.this.labels == null || !Sequence.this.labels.isOnDetour(conflict)) {
				Sequence.this.outbox.add(new SequenceEvent.Conflicted(conflict));
			}
		}

		@Override
		public void onRelease(List<Piece> pieces) {
			Sequence.this.outbox.add(new SequenceEvent.Release(pieces));
		}

		@Override
		public void onEnd(Outcome outcome) {
			Sequence.this.observer.onOver();
			Sequence.this.outbox.add(new SequenceEvent.End(outcome));
		}

	}

}
