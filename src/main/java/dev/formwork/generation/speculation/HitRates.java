package dev.formwork.generation.speculation;

import java.util.HashMap;
import java.util.Map;

/**
 * How often each kind of guess has been right lately. Every sampled token counts, drafted
 * or not, so a rate recovers while nothing is drafted.
 */
final class HitRates {

	/** How many trials a prior is worth. */
	private static final double PRIOR_TRIALS = 2;

	/** Older trials than about so many fade. */
	private static final double REMEMBERED_TRIALS = 100;

	private final Map<Kind, Tally> tallies = new HashMap<>();

	double of(Kind kind, double prior) {
		Tally tally = this.tallies.get(kind);
		return (tally != null) ? (tally.hits + PRIOR_TRIALS * prior) / (tally.trials + PRIOR_TRIALS) : prior;
	}

	void count(Kind kind, boolean hit) {
		Tally tally = this.tallies.computeIfAbsent(kind, (_) -> new Tally());
		double kept = 1 - 1 / REMEMBERED_TRIALS;
		tally.hits = tally.hits * kept + (hit ? 1 : 0);
		tally.trials = tally.trials * kept + 1;
	}

	/**
	 * Guesses that are expected to be right about equally often.
	 *
	 * @param evidence how strong the source's case is, such as a match's length in steps
	 * @param situation whatever else the source tells apart
	 */
	record Kind(Source source, int evidence, int situation) {
	}

	enum Source {

		GRAMMAR,

		/** The request's {@code prediction}. */
		PREDICTION,

		/** The prompt, and the reply so far. */
		CONTEXT,

		HISTORY,

		/** The likeliest of the other sources' guesses. */
		BEST

	}

	private static final class Tally {

		private double hits;

		private double trials;

	}

}
