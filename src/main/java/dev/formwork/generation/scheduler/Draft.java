package dev.formwork.generation.scheduler;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

import dev.formwork.generation.speculation.Guess;

/**
 * Tokens that a pass reads after a sequence's own, in case the sequence goes on with
 * them.
 *
 * @param start the index in the sequence that the first would have
 * @param needLogits the indexes in {@code tokens} whose logits the pass gives
 * @param guesses how many of the tokens would be sampled, and not forced
 */
@SuppressWarnings("ArrayRecordComponent")
record Draft(int start, int[] tokens, BitSet needLogits, int guesses) {

	static Draft of(int start, List<Guess> guesses) {
		BitSet needLogits = new BitSet();
		int at = 0;
		for (Guess guess : guesses) {
			int offset = at;
			guess.needLogits().stream().forEach((index) -> needLogits.set(offset + index));
			at += guess.tokens().length;
		}
		return new Draft(start, guesses.stream().flatMapToInt((guess) -> Arrays.stream(guess.tokens())).toArray(),
				needLogits, guesses.size());
	}

	int end() {
		return this.start + this.tokens.length;
	}

	/** The length up to which a sequence's tokens are those that the pass has read. */
	int agreedLength(int[] sequence, int length) {
		int end = Math.min(length, end());
		int differing = Arrays.mismatch(sequence, this.start, end, this.tokens, 0, end - this.start);
		return (differing < 0) ? end : this.start + differing;
	}

}
