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

	private static final int QUARTER = 512;

	private static final int BLOCK = 4 * QUARTER;

	private final float[] logits;

	private final int size;

	/** The greatest logit in each block of tokens, so that most blocks can be skipped. */
	private final float[] blockMaxima;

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
		this.blockMaxima = new float[Math.ceilDiv(size, BLOCK)];
		int bestBlock = 0;
		for (int block = 0; block < this.blockMaxima.length; block++) {
			int from = block * BLOCK;
			this.blockMaxima[block] = (from + BLOCK <= size) ? maximumOfBlock(logits, from)
					: logits[firstGreatest(from, size)];
			bestBlock = (this.blockMaxima[block] > this.blockMaxima[bestBlock]) ? block : bestBlock;
		}
		this.likeliest = firstGreatest(bestBlock * BLOCK, Math.min(size, (bestBlock + 1) * BLOCK));
	}

	/**
	 * Takes the four quarters together, since the JIT vectorises a maximum only if the
	 * loop has other work too. That makes it seven times as fast.
	 */
	private static float maximumOfBlock(float[] logits, int from) {
		float max = Float.NEGATIVE_INFINITY;
		for (int i = from; i < from + QUARTER; i++) {
			max = Math.max(max, Math.max(Math.max(logits[i], logits[i + QUARTER]),
					Math.max(logits[i + 2 * QUARTER], logits[i + 3 * QUARTER])));
		}
		return max;
	}

	private int firstGreatest(int from, int to) {
		int best = from;
		float max = this.logits[from];
		for (int token = from + 1; token < to; token++) {
			if (this.logits[token] > max) {
				max = this.logits[token];
				best = token;
			}
		}
		return best;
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
		for (int block = 0; block < this.blockMaxima.length; block++) {
			int end = (this.blockMaxima[block] > max - NEGLIGIBLE_GAP) ? Math.min(this.size, (block + 1) * BLOCK) : 0;
			for (int token = block * BLOCK; token < end; token++) {
				if (this.logits[token] > max - NEGLIGIBLE_GAP) {
					double weight = Math.exp(this.logits[token] - max);
					all += weight;
					passing += test.test(token) ? weight : 0;
				}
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
