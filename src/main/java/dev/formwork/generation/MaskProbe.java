package dev.formwork.generation;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.constraint.AllowedTokens;

/**
 * What the model wanted at one step, compared with what the mask allowed. Probabilities
 * are the model's own, before any bias, penalty or temperature.
 *
 * @param position how many tokens the reply had
 * @param removed the probability of all the forbidden tokens together
 * @param wanted the likeliest tokens, best first
 * @param permitted the likeliest allowed tokens, with their shares of what was left
 */
public record MaskProbe(int position, double removed, int allowedTokens, List<Candidate> wanted,
		List<Candidate> permitted) {

	static final int CANDIDATES = 5;

	/**
	 * Even a quarter of a million tokens this far below the best add up to under 0.1%.
	 */
	private static final float NEGLIGIBLE = 20;

	/**
	 * @param logits a whole row, of which the first {@code size} are tokens
	 */
	static MaskProbe of(int position, float[] logits, int size, AllowedTokens allowed) {
		TopTokens wanted = new TopTokens();
		TopTokens permitted = new TopTokens();
		for (int token = 0; token < size; token++) {
			// The allowed tokens' floor is the lower of the two, so one test serves both.
			if (logits[token] > permitted.floor) {
				wanted.offer(token, logits[token]);
				if (allowed.contains(token)) {
					permitted.offer(token, logits[token]);
				}
			}
		}
		double total = 0;
		double kept = 0;
		for (int token = 0; token < size; token++) {
			float logit = logits[token];
			if (logit > permitted.best() - NEGLIGIBLE) {
				total += (logit > wanted.best() - NEGLIGIBLE) ? Math.exp(logit - wanted.best()) : 0;
				kept += allowed.contains(token) ? Math.exp(logit - permitted.best()) : 0;
			}
		}
		double removed = Math.max(0, 1 - kept * Math.exp(permitted.best() - wanted.best()) / total);
		return new MaskProbe(position, removed, allowed.count(), wanted.candidates(total, allowed),
				permitted.candidates(kept, allowed));
	}

	/** Whether the model's first choice was forbidden. */
	public boolean isConflict() {
		return !this.wanted.isEmpty() && !this.wanted.getFirst().allowed();
	}

	public record Candidate(int token, double probability, boolean allowed) {
	}

	/** The few largest logits so far, in descending order. */
	private static final class TopTokens {

		private final int[] tokens = new int[CANDIDATES];

		private final float[] logits = new float[CANDIDATES];

		private int count;

		private float floor = Float.NEGATIVE_INFINITY;

		void offer(int token, float logit) {
			if (logit <= this.floor) {
				return;
			}
			this.count = Math.min(this.count + 1, CANDIDATES);
			int at = this.count - 1;
			for (; at > 0 && this.logits[at - 1] < logit; at--) {
				this.tokens[at] = this.tokens[at - 1];
				this.logits[at] = this.logits[at - 1];
			}
			this.tokens[at] = token;
			this.logits[at] = logit;
			if (this.count == CANDIDATES) {
				this.floor = this.logits[CANDIDATES - 1];
			}
		}

		float best() {
			return this.logits[0];
		}

		List<Candidate> candidates(double total, AllowedTokens allowed) {
			List<Candidate> candidates = new ArrayList<>();
			for (int i = 0; i < this.count; i++) {
				candidates.add(new Candidate(this.tokens[i], Math.exp(this.logits[i] - best()) / total,
						allowed.contains(this.tokens[i])));
			}
			return List.copyOf(candidates);
		}

	}

}
