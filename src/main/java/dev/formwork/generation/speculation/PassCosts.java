package dev.formwork.generation.speculation;

import dev.formwork.support.Internal;

/**
 * What a pass takes by its number of tokens, as measured. A GPU reads dozens in the time
 * of one, and two cores only a few.
 * <p>
 * The curve starts out low, so that longer passes get tried. Its unvisited part sinks
 * again slowly, so that one slow measurement cannot rule a length out for good.
 */
@Internal
public final class PassCosts {

	private static final int[] KNOTS = { 1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512 };

	/** One pass counts as at most this much slower or faster than expected, as a log. */
	private static final double LARGEST_SURPRISE = 0.4;

	/**
	 * The share of a surprise that is put down to the machine or the context's length.
	 */
	private static final double SHARED_RATE = 0.1;

	private static final double LEAST_OWN_RATE = 0.1;

	private static final double SINKING = 0.0003;

	/** The logarithm of the nanoseconds at each knot. */
	private final double[] logs = new double[KNOTS.length];

	private final double[] visits = new double[KNOTS.length];

	private boolean measured;

	public PassCosts() {
		for (int knot = 0; knot < KNOTS.length; knot++) {
			this.logs[knot] = 0.25 * Math.log(KNOTS[knot]);
		}
	}

	/** The logarithm of a pass's time. Only the differences mean anything. */
	public double logOf(double tokens) {
		int knot = knotBelow(tokens);
		return this.logs[knot] + shareAbove(tokens, knot) * (this.logs[knot + 1] - this.logs[knot]);
	}

	public void record(int tokens, long nanos) {
		double surprise = Math.log((double) Math.max(1, nanos)) - logOf(tokens);
		double own = this.measured ? Math.clamp(surprise, -LARGEST_SURPRISE, LARGEST_SURPRISE) : 0;
		double shared = this.measured ? SHARED_RATE * own : surprise;
		this.measured = true;
		int below = knotBelow(tokens);
		for (int knot = 0; knot < KNOTS.length; knot++) {
			this.logs[knot] += shared - ((KNOTS[knot] > tokens) ? SINKING : 0);
		}
		double above = shareAbove(tokens, below);
		pull(below, 1 - above, (1 - SHARED_RATE) * own);
		pull(below + 1, above, (1 - SHARED_RATE) * own);
		keepPlausibleAround((above > 0.5) ? below + 1 : below);
	}

	private void pull(int knot, double weight, double surprise) {
		this.visits[knot] += weight;
		this.logs[knot] += weight * surprise * Math.max(LEAST_OWN_RATE, 1 / Math.max(1, this.visits[knot]));
	}

	/** More tokens take no less time, and no more for each. */
	private void keepPlausibleAround(int trusted) {
		for (int knot = trusted + 1; knot < KNOTS.length; knot++) {
			this.logs[knot] = Math.clamp(this.logs[knot], this.logs[knot - 1], this.logs[knot - 1] + growth(knot));
		}
		for (int knot = trusted; knot > 0; knot--) {
			this.logs[knot - 1] = Math.clamp(this.logs[knot - 1], this.logs[knot] - growth(knot), this.logs[knot]);
		}
	}

	private static double growth(int knot) {
		return Math.log((double) KNOTS[knot] / KNOTS[knot - 1]);
	}

	private static int knotBelow(double tokens) {
		int knot = 0;
		while (knot < KNOTS.length - 2 && KNOTS[knot + 1] <= tokens) {
			knot++;
		}
		return knot;
	}

	private static double shareAbove(double tokens, int knot) {
		return Math.min(1, Math.log(tokens / KNOTS[knot]) / growth(knot + 1));
	}

}
