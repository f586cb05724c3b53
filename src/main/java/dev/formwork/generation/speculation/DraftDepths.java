package dev.formwork.generation.speculation;

import java.util.List;

import dev.formwork.support.Internal;

/**
 * Chooses how many of each draft's guesses a pass verifies, which may be none.
 * <p>
 * A sequence's speed is the tokens that it can expect to keep, divided by the pass's
 * time. The choice maximises the product of all sequences' speeds, which is proportional
 * fairness: one that is easy to guess may not slow the others by more than it gains.
 */
@Internal
public final class DraftDepths {

	private DraftDepths() {
	}

	/**
	 * Adds guesses in the order of their gain, and keeps the best choice on the way.
	 * @param tokens those that the pass reads anyway
	 * @param sequences how many the pass works for, with a draft or without
	 * @param room the most tokens that the drafts may add
	 * @return the number of guesses for each offer
	 */
	public static int[] choose(List<Offer> offers, int tokens, int sequences, int room, PassCosts costs) {
		int[] depths = new int[offers.size()];
		int[] best = depths.clone();
		double[] kept = offers.stream().mapToDouble(Offer::tokens).toArray();
		double gain = 0;
		double bestScore = -sequences * costs.logOf(tokens);
		int added = 0;
		// A pass's time rises in steps, so the search goes on past a guess that loses.
		for (int next = mostGainful(offers, depths, kept, room); next >= 0; next = mostGainful(offers, depths, kept,
				room - added)) {
			Offer offer = offers.get(next);
			Guess guess = offer.guesses().get(depths[next]++);
			gain += gainOf(guess, kept[next]);
			kept[next] += guess.probability() * guess.tokens().length;
			added += guess.tokens().length;
			double score = gain - sequences * costs.logOf(tokens + added + rereads(offers, depths, kept));
			if (score > bestScore) {
				bestScore = score;
				best = depths.clone();
			}
		}
		return best;
	}

	/** The offer whose next guess fits and gains most for each token, or -1. */
	private static int mostGainful(List<Offer> offers, int[] depths, double[] kept, int room) {
		int best = -1;
		double bestGain = 0;
		for (int i = 0; i < depths.length; i++) {
			Guess guess = (depths[i] < offers.get(i).guesses().size()) ? offers.get(i).guesses().get(depths[i]) : null;
			if (guess != null && guess.tokens().length <= room
					&& gainOf(guess, kept[i]) / guess.tokens().length > bestGain) {
				best = i;
				bestGain = gainOf(guess, kept[i]) / guess.tokens().length;
			}
		}
		return best;
	}

	private static double gainOf(Guess guess, double kept) {
		return Math.log1p(guess.probability() * guess.tokens().length / kept);
	}

	/** The tokens that the next pass is expected to read again. */
	private static double rereads(List<Offer> offers, int[] depths, double[] kept) {
		double tokens = 0;
		for (int i = 0; i < depths.length; i++) {
			if (depths[i] > 0 && offers.get(i).allOrNothing()) {
				Guess last = offers.get(i).guesses().get(depths[i] - 1);
				int whole = offers.get(i).tokens() + offers.get(i)
					.guesses()
					.stream()
					.limit(depths[i])
					.mapToInt((guess) -> guess.tokens().length)
					.sum();
				tokens += kept[i] - last.probability() * whole;
			}
		}
		return tokens;
	}

	/**
	 * One sequence's draft.
	 *
	 * @param tokens how many of its own the pass reads anyway
	 * @param allOrNothing whether a miss undoes the whole pass for it, as with recurrent
	 * layers
	 */
	public record Offer(int tokens, List<Guess> guesses, boolean allOrNothing) {
	}

}
