package dev.formwork.generation;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.DecodingListener;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.JsonSchemaLogitsProcessor;
import dev.formwork.constraint.Piece;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/**
 * One try at one choice: a prompt and the tokens that follow it. A request's thread makes
 * it and may cancel it; all else happens on the model's thread.
 */
final class Sequence implements DecodingListener {

	private final Owner owner;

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

	private volatile boolean cancelled;

	private volatile int cachedTokens;

	Sequence(Owner owner, Vocabulary vocabulary, int[] prompt, int maxTokens, Sampling sampling,
			SplittableRandom random, Function<DecodingListener, JsonSchemaLogitsProcessor> processors) {
		this.owner = owner;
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
	}

	Owner owner() {
		return this.owner;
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
		return this.cachedTokens;
	}

	void setCachedTokens(int cachedTokens) {
		this.cachedTokens = cachedTokens;
	}

	void cancel() {
		this.cancelled = true;
	}

	boolean isOver() {
		return this.cancelled || this.processor.isFinished();
	}

	void allow(AllowedTokens allowed) {
		this.processor.allow(allowed);
		if (this.length - this.promptLength < this.sampling.minTokens()) {
			int[] ends = Arrays.stream(this.vocabulary.endTokens()).filter(allowed::contains).toArray();
			if (allowed.count() > ends.length) {
				Arrays.stream(ends).forEach(allowed::remove);
			}
		}
	}

	/** Samples until the processor takes a token. */
	void sample(float[] logits, AllowedTokens allowed, Sampler sampler) {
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
		this.owner.updates().accept(new Update.Token(origin, pieces, logprob(token, origin)));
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
	public void onRelease(List<Piece> pieces) {
		this.owner.updates().accept(new Update.Release(pieces));
	}

	@Override
	public void onEnd(Outcome outcome) {
		this.owner.updates().accept(new Update.End(outcome));
	}

	/**
	 * The request that a sequence belongs to.
	 *
	 * @param deadline by {@link System#nanoTime()}
	 * @param onAdmission runs when the sequence stops waiting
	 * @param updates must never block
	 */
	record Owner(String requestId, long deadline, Runnable onAdmission, Consumer<Update> updates) {

		boolean isLate() {
			return System.nanoTime() - this.deadline > 0;
		}

	}

}
