package dev.formwork.constraint;

import java.util.Arrays;
import java.util.function.IntPredicate;

import dev.formwork.grammar.Matcher;
import dev.formwork.support.Internal;

/**
 * The tokens that may be sampled at one step: a mutable bit set, reused from step to
 * step.
 */
public final class AllowedTokens {

	private final long[] words;

	public AllowedTokens(int vocabularySize) {
		this.words = new long[Math.ceilDiv(vocabularySize, Long.SIZE)];
	}

	public boolean contains(int token) {
		return (token >>> 6) < this.words.length && (this.words[token >>> 6] & (1L << token)) != 0;
	}

	public void add(int token) {
		this.words[token >>> 6] |= 1L << token;
	}

	public void remove(int token) {
		this.words[token >>> 6] &= ~(1L << token);
	}

	public int count() {
		int count = 0;
		for (long word : this.words) {
			count += Long.bitCount(word);
		}
		return count;
	}

	/** Writes the ids in ascending order, and returns how many there are. */
	public int copyTo(int[] tokens) {
		int size = 0;
		for (int i = 0; i < this.words.length; i++) {
			long word = this.words[i];
			if (word == -1L) {
				// Inside a string nearly every word is full, and this loop is vectorised.
				for (int bit = 0; bit < Long.SIZE; bit++) {
					tokens[size + bit] = (i << 6) + bit;
				}
				size += Long.SIZE;
				continue;
			}
			for (; word != 0; word &= word - 1) {
				tokens[size++] = (i << 6) + Long.numberOfTrailingZeros(word);
			}
		}
		return size;
	}

	@Internal
	public void clear() {
		Arrays.fill(this.words, 0);
	}

	/** Removes the tokens that pass the test, unless that would leave none. */
	@Internal
	public void removeUnlessAll(IntPredicate test) {
		int[] tokens = new int[count()];
		copyTo(tokens);
		if (!Arrays.stream(tokens).allMatch(test)) {
			Arrays.stream(tokens).filter(test).forEach(this::remove);
		}
	}

	@Internal
	public void setTo(Matcher matcher) {
		matcher.fillMask(this.words);
		// A model whose first choice is masked often falls back on the backslash, and
		// then has to guess the four hex digits of each character.
		matcher.dropNeedlessEscapes(this.words);
	}

	@Internal
	public void setTo(AllowedTokens other) {
		System.arraycopy(other.words, 0, this.words, 0, this.words.length);
	}

	@Internal
	public void retain(AllowedTokens other) {
		for (int i = 0; i < this.words.length; i++) {
			this.words[i] &= other.words[i];
		}
	}

}
