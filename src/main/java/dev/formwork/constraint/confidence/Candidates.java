package dev.formwork.constraint.confidence;

import java.util.function.IntFunction;

import dev.formwork.constraint.conflict.TokenOdds;
import dev.formwork.support.Internal;

/**
 * The tokens that the model found likeliest at one step, before the mask and any bias.
 *
 * @param symbols of each token, the likeliest first
 * @param probabilities of each token. What they lack of 1 belongs to all the others.
 */
@Internal
@SuppressWarnings("ArrayRecordComponent")
public record Candidates(byte[][] symbols, float[] probabilities) {

	private static final int MOST = 16;

	/**
	 * Picks the likeliest tokens.
	 * @param logits a whole row, of which the first {@code size} are tokens
	 */
	public static Candidates of(float[] logits, int size, IntFunction<byte[]> spelling) {
		int[] best = likeliest(logits, size);
		TokenOdds odds = new TokenOdds(logits, size);
		Candidates candidates = new Candidates(new byte[best.length][], new float[best.length]);
		for (int i = 0; i < best.length; i++) {
			candidates.symbols[i] = spelling.apply(best[i]);
			candidates.probabilities[i] = (float) odds.of(best[i]);
		}
		return candidates;
	}

	/** An insertion sort that keeps only the best few. */
	private static int[] likeliest(float[] logits, int size) {
		int[] best = new int[Math.min(MOST, size)];
		int count = 0;
		for (int token = 0; token < size; token++) {
			if (count < best.length || logits[token] > logits[best[count - 1]]) {
				count = Math.min(count + 1, best.length);
				int at = count - 1;
				for (; at > 0 && logits[token] > logits[best[at - 1]]; at--) {
					best[at] = best[at - 1];
				}
				best[at] = token;
			}
		}
		return best;
	}

	/** The probability of all the tokens that are not listed. */
	double rest() {
		double rest = 1;
		for (float probability : this.probabilities) {
			rest -= probability;
		}
		return Math.max(0, rest);
	}

}
