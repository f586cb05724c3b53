package dev.formwork.generation.scheduler;

/**
 * Says how many tokens of long prompts a pass may read while other sequences wait for it.
 * A fixed number would not do: a whole chunk costs a GPU a few decoding steps, and a
 * processor over fifty. So each long prompt gets the time of a few steps, by what the
 * latest passes took.
 */
final class PrefillPace {

	/** Fewer would use the weights too poorly. */
	private static final int LEAST_TOKENS = 8;

	private static final int STEPS_PER_PROMPT = 4;

	/** A running mean for passes without prefill; 0 until there has been one. */
	private long decodeNanos;

	private long tokenNanos;

	void record(long passNanos, int prefilled) {
		if (prefilled == 0) {
			this.decodeNanos += (this.decodeNanos == 0) ? passNanos : (passNanos - this.decodeNanos) / 4;
		}
		else {
			this.tokenNanos = Math.max(1, (passNanos - this.decodeNanos) / prefilled);
		}
	}

	int tokensFor(int longPrompts) {
		long nanos = this.decodeNanos * STEPS_PER_PROMPT * longPrompts;
		return Math.clamp((this.tokenNanos > 0) ? nanos / this.tokenNanos : 0, LEAST_TOKENS, Integer.MAX_VALUE);
	}

}
