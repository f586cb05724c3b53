package dev.formwork.generation.scheduler;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.generation.Sampling;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/**
 * One sequence's sampling: its parameters, its random numbers and its penalties. The
 * large buffers belong to the {@link Sampler}, which all sequences share.
 */
final class SequenceSampler {

	private final Sampling sampling;

	private final SplittableRandom random;

	private final Vocabulary vocabulary;

	private final LogitAdjuster adjuster;

	SequenceSampler(Sampling sampling, SplittableRandom random, Vocabulary vocabulary) {
		this.sampling = sampling;
		this.random = random;
		this.vocabulary = vocabulary;
		this.adjuster = new LogitAdjuster(sampling);
	}

	/** Forbids the end tokens before {@code min_tokens}, unless only they are allowed. */
	void enforceMinTokens(int replyLength, AllowedTokens allowed) {
		if (replyLength < this.sampling.minTokens()) {
			int[] ends = Arrays.stream(this.vocabulary.endTokens()).filter(allowed::contains).toArray();
			if (allowed.count() > ends.length) {
				Arrays.stream(ends).forEach(allowed::remove);
			}
		}
	}

	void applyBiasAndPenalties(float[] logits) {
		this.adjuster.adjust(logits);
	}

	/** Counts a token of the reply towards the penalties. */
	void count(int token) {
		this.adjuster.count(token);
	}

	int sample(float[] logits, AllowedTokens allowed, Sampler sampler) {
		return sampler.sample(logits, allowed, this.sampling, this.random);
	}

	/** Samples a label as if each were a token, by the same settings. */
	String draw(Map<String, Double> probabilities, Sampler sampler) {
		List<String> labels = List.copyOf(probabilities.keySet());
		float[] logits = new float[labels.size()];
		AllowedTokens all = new AllowedTokens(labels.size());
		for (int i = 0; i < logits.length; i++) {
			logits[i] = (float) Math.log(Objects.requireNonNull(probabilities.get(labels.get(i))));
			all.add(i);
		}
		return labels.get(sample(logits, all, sampler));
	}

	/** Null unless the request asks for log probabilities. */
	@Nullable TokenLogprob logprobOfSampled(int token, float[] logits, AllowedTokens allowed, Sampler sampler) {
		return (this.sampling.topLogprobs() == Sampling.NO_LOGPROBS) ? null
				: sampler.logprob(token, logits, allowed, this.sampling.topLogprobs(), this.vocabulary);
	}

	/** A token that was not sampled had no alternative, so its probability is 1. */
	@Nullable TokenLogprob logprobOfUnsampled(int token) {
		if (this.sampling.topLogprobs() == Sampling.NO_LOGPROBS) {
			return null;
		}
		TokenLogprob certain = new TokenLogprob(this.vocabulary.bytes(token), 0, List.of());
		return (this.sampling.topLogprobs() > 0) ? new TokenLogprob(certain.bytes(), 0, List.of(certain)) : certain;
	}

}
