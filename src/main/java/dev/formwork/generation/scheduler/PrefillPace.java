package dev.formwork.generation.scheduler;

/**
 * Says how many tokens of long prompts a pass may read, since others have to wait for it.
 * A fixed number would not do: a whole chunk costs a GPU a few decoding steps, and a
 * processor over fifty. So each long prompt gets the time of a few steps, by what the
 * latest passes took.
 */
final class PrefillPace {

	/** Fewer would use the weights too poorly. */
	private static final int LEAST_TOKENS = 4;

	private static final int STEPS_PER_PROMPT = 4;

	/** With so many, a pass is as efficient as with a whole chunk, or nearly. */
	private static final int LEAST_TOKENS_ALONE = 32;

	private static final int STEPS_ALONE = 32;

	/**
	 * What a pass without prefill takes; 0 until there has been one. It falls at once and
	 * rises slowly, since nothing corrects an outlier while a long prompt is read.
	 */
	private long decodeNanos;

	private long tokenNanos;

	void record(long passNanos, int prefilled) {
		if (prefilled == 0) {
			this.decodeNanos = (this.decodeNanos == 0) ? passNanos
					: Math.min(passNanos, this.decodeNanos + Math.ceilDiv(this.decodeNanos, 32));
		}
		else {
			this.tokenNanos = Math.max(1, (passNanos - this.decodeNanos) / prefilled);
		}
	}

	/** While other sequences are in the pass. */
	int tokensFor(int longPrompts) {
		return tokensIn(STEPS_PER_PROMPT * longPrompts, LEAST_TOKENS);
	}

	/** With nobody else in the pass. A request that arrives still waits for its end. */
	int tokensAlone() {
		return (this.decodeNanos > 0 && this.tokenNanos > 0) ? tokensIn(STEPS_ALONE, LEAST_TOKENS_ALONE)
				: Integer.MAX_VALUE;
	}

	private int tokensIn(int steps, int least) {
		long nanos = this.decodeNanos * steps;
		return Math.clamp((this.tokenNanos > 0) ? nanos / this.tokenNanos : 0, least, Integer.MAX_VALUE);
	}

}
