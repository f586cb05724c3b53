package dev.formwork.generation.scheduler;

import java.util.Arrays;
import java.util.Map;

import dev.formwork.generation.Sampling;
import dev.formwork.generation.Sampling.Penalties;

/** Applies one sequence's bias and penalties, touching only the logits concerned. */
final class LogitAdjuster {

	private final int[] biasedTokens;

	private final float[] biases;

	private final Penalties penalties;

	/** The distinct tokens of the reply in ascending order, and how often each occurs. */
	private int[] seen = new int[0];

	private int[] counts = new int[0];

	private int distinct;

	LogitAdjuster(Sampling sampling) {
		this.penalties = sampling.penalties();
		this.biasedTokens = new int[sampling.logitBias().size()];
		this.biases = new float[this.biasedTokens.length];
		int i = 0;
		for (Map.Entry<Integer, Float> bias : sampling.logitBias().entrySet()) {
			this.biasedTokens[i] = bias.getKey();
			this.biases[i++] = bias.getValue();
		}
	}

	void count(int token) {
		if (this.penalties.equals(Penalties.NONE)) {
			return;
		}
		int at = Arrays.binarySearch(this.seen, 0, this.distinct, token);
		if (at >= 0) {
			this.counts[at]++;
			return;
		}
		if (this.distinct == this.seen.length) {
			this.seen = Arrays.copyOf(this.seen, 2 * this.distinct + 64);
			this.counts = Arrays.copyOf(this.counts, this.seen.length);
		}
		at = -at - 1;
		System.arraycopy(this.seen, at, this.seen, at + 1, this.distinct - at);
		System.arraycopy(this.counts, at, this.counts, at + 1, this.distinct - at);
		this.seen[at] = token;
		this.counts[at] = 1;
		this.distinct++;
	}

	void adjust(float[] logits) {
		for (int i = 0; i < this.distinct; i++) {
			float logit = logits[this.seen[i]];
			logit = (logit > 0) ? logit / this.penalties.repetition() : logit * this.penalties.repetition();
			logits[this.seen[i]] = logit - this.penalties.presence() - this.counts[i] * this.penalties.frequency();
		}
		for (int i = 0; i < this.biasedTokens.length; i++) {
			logits[this.biasedTokens[i]] += this.biases[i];
		}
	}

}
