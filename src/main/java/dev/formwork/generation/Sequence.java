package dev.formwork.generation;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.DecodingListener;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.JsonSchemaLogitsProcessor;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/**
 * One try at one choice: a prompt and the tokens that follow it. A request's thread makes
 * it and may cancel it; all else happens on the model's thread.
 */
final class Sequence implements DecodingListener {

	private final Owner owner;

	private final SequenceTrace trace;

	private final Vocabulary vocabulary;

	private final int promptLength;

	private final int maxTokens;

	private final Sampling sampling;

	private final LogitAdjuster adjuster;

	private final SplittableRandom random;

	private final JsonSchemaLogitsProcessor processor;

	private int[] tokens;

	private int length;

	private @Nullable TokenLogprob offeredLogprob;

	private boolean probing;

	private boolean finishing;

	private volatile boolean cancelled;

	Sequence(Owner owner, SequenceTrace trace, Vocabulary vocabulary, int[] prompt, int maxTokens, Sampling sampling,
			SplittableRandom random, Function<DecodingListener, JsonSchemaLogitsProcessor> processors) {
		this.owner = owner;
		this.trace = trace;
		this.vocabulary = vocabulary;
		// Shared with the request's other sequences until the first token makes a copy.
		this.tokens = prompt;
		this.length = prompt.length;
		this.promptLength = prompt.length;
		this.maxTokens = maxTokens;
		this.sampling = sampling;
		this.adjuster = new LogitAdjuster(sampling);
		this.random = random;
		this.processor = processors.apply(this);
		trace.begin(this.processor.place());
	}

	Owner owner() {
		return this.owner;
	}

	SequenceTrace trace() {
		return this.trace;
	}

	JsonSchemaLogitsProcessor processor() {
		return this.processor;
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

	int cachedTokens() {
		return this.trace.cachedTokens();
	}

	void setCachedTokens(int cachedTokens) {
		this.trace.setCachedTokens(cachedTokens);
	}

	void cancel() {
		this.cancelled = true;
		this.trace.enter(SequenceTrace.Stage.OVER);
	}

	boolean isOver() {
		return this.cancelled || this.processor.isFinished() || this.trace.request().isCancelled();
	}

	/** Winds the reply down if an operator has asked for that. */
	void heedOperator() {
		if (!this.finishing && this.trace.request().isFinishing() && !isOver()) {
			this.finishing = true;
			this.processor.finish("an operator finished the request");
		}
	}

	/**
	 * The indexes of the tokens whose logits the next pass must give: each that a forced
	 * token in a value follows, and the last.
	 */
	int[] tokensNeedingLogits() {
		IntStream beforeForced = IntStream.of(this.processor.unjudgedPositions())
			.map((position) -> this.promptLength + position - 1);
		return IntStream.concat(beforeForced, IntStream.of(this.length - 1)).toArray();
	}

	int firstTokenNeedingLogits() {
		return tokensNeedingLogits()[0];
	}

	/** Whether the step that {@link #allow} has begun needs every logit. */
	boolean needsAllLogits() {
		return this.probing || this.processor.needsAllLogits();
	}

	boolean isProbing() {
		return this.probing;
	}

	void allow(AllowedTokens allowed) {
		this.probing = this.trace.wantsProbe();
		long start = System.nanoTime();
		this.processor.allow(allowed);
		this.trace.masked(System.nanoTime() - start);
		if (this.length - this.promptLength < this.sampling.minTokens()) {
			int[] ends = Arrays.stream(this.vocabulary.endTokens()).filter(allowed::contains).toArray();
			if (allowed.count() > ends.length) {
				Arrays.stream(ends).forEach(allowed::remove);
			}
		}
	}

	/**
	 * @param size how many of the logits are tokens
	 */
	void probe(float[] logits, int size, AllowedTokens allowed) {
		this.trace.probed(MaskProbe.of(this.length - this.promptLength, logits, size, allowed));
	}

	/** Samples until the processor takes a token. */
	void sample(float[] logits, AllowedTokens allowed, Sampler sampler) {
		this.processor.adjust(logits, allowed);
		this.adjuster.adjust(logits);
		while (true) {
			int token = sampler.sample(logits, allowed, this.sampling, this.random);
			if (this.sampling.topLogprobs() != Sampling.NO_LOGPROBS) {
				this.offeredLogprob = sampler.logprob(token, logits, allowed, this.sampling.topLogprobs(),
						this.vocabulary);
			}
			if (this.processor.offer(token)) {
				return;
			}
			allowed.remove(token);
		}
	}

	@Override
	public void onToken(int token, Origin origin, List<Piece> pieces) {
		if (this.length == this.tokens.length) {
			this.tokens = Arrays.copyOf(this.tokens, this.length + Math.max(256, this.length / 4));
		}
		this.tokens[this.length++] = token;
		this.adjuster.count(token);
		this.trace.add(token, origin, pieces, this.processor.place());
		this.owner.updates().accept(new Update.Token(token, origin, pieces, logprob(token, origin)));
	}

	private @Nullable TokenLogprob logprob(int token, Origin origin) {
		if (origin == Origin.SAMPLED || this.sampling.topLogprobs() == Sampling.NO_LOGPROBS) {
			return this.offeredLogprob;
		}
		// Nothing else could have come.
		TokenLogprob certain = new TokenLogprob(this.vocabulary.bytes(token), 0, List.of());
		return (this.sampling.topLogprobs() > 0) ? new TokenLogprob(certain.bytes(), 0, List.of(certain)) : certain;
	}

	@Override
	public void onFallback(FallbackEvent event) {
		this.owner.updates().accept(new Update.Fallback(event));
	}

	@Override
	public void onConflict(Conflict conflict) {
		this.owner.updates().accept(new Update.Conflicted(conflict));
	}

	@Override
	public void onRelease(List<Piece> pieces) {
		this.owner.updates().accept(new Update.Release(pieces));
	}

	@Override
	public void onEnd(Outcome outcome) {
		this.trace.enter(SequenceTrace.Stage.OVER);
		this.owner.updates().accept(new Update.End(outcome));
	}

	/**
	 * The request that a sequence belongs to.
	 *
	 * @param isLookahead whether the sequence only shows what another would have written
	 * @param onAdmission runs when the sequence stops waiting
	 * @param updates must never block
	 */
	record Owner(String requestId, Deadline deadline, boolean isLookahead, Runnable onAdmission,
			Consumer<Update> updates) {
	}

}
