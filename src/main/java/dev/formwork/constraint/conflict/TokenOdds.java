package dev.formwork.constraint.conflict;

import java.util.Arrays;
import java.util.function.IntPredicate;

import dev.formwork.support.Internal;

/** The model's own probabilities at one step, before the mask and any bias. */
@Internal
public final class TokenOdds {

	/**
	 * Tokens this far below the best are left out of sums, to save their exponentials.
	 */
	private static final float NEGLIGIBLE_GAP = 14;

	private final float[] logits;

	private final int size;

	private final int likeliest;

	/** The softmax's denominator, or 0 until it is needed. */
	private double total;

	/**
	 * Reads the logits, and keeps them without copying.
	 * @param logits a whole row, of which the first {@code size} are tokens
	 */
	public TokenOdds(float[] logits, int size) {
		this.logits = logits;
		this.size = size;
		int best = 0;
		float max = logits[0];
		for (int token = 1; token < size; token++) {
			if (logits[token] > max) {
				max = logits[token];
				best = token;
			}
		}
		this.likeliest = best;
	}

	public int likeliest() {
		return this.likeliest;
	}

	/** The odds among the tokens that do not pass the test. */
	public TokenOdds without(IntPredicate test) {
		float[] rest = Arrays.copyOf(this.logits, this.size);
		for (int token = 0; token < this.size; token++) {
			rest[token] = test.test(token) ? Float.NEGATIVE_INFINITY : rest[token];
		}
		return new TokenOdds(rest, this.size);
	}

	/** The likeliest of the tokens that pass the test, or -1 if there is none. */
	public int likeliestOf(IntPredicate test) {
		int best = -1;
		for (int token = 0; token < this.size; token++) {
			if (test.test(token) && (best < 0 || this.logits[token] > this.logits[best])) {
				best = token;
			}
		}
		return best;
	}

	/** The probability of all the tokens that pass the test. */
	public double of(IntPredicate test) {
		float max = this.logits[this.likeliest];
		double all = 0;
		double passing = 0;
		for (int token = 0; token < this.size; token++) {
			if (this.logits[token] > max - NEGLIGIBLE_GAP) {
				double weight = Math.exp(this.logits[token] - max);
				all += weight;
				passing += test.test(token) ? weight : 0;
			}
		}
		this.total = all;
		return passing / all;
	}

	public double of(int token) {
		return Math.exp(logOf(token));
	}

	/** The log probability of some tokens together, however small that is. */
	public double logOf(int... tokens) {
		if (this.total == 0) {
			of((_) -> false);
		}
		double weight = 0;
		for (int token : tokens) {
			weight += Math.exp(this.logits[token] - this.logits[this.likeliest]);
		}
		return Math.log(Math.max(weight, Double.MIN_NORMAL) / this.total);
	}

}
