package dev.formwork.constraint;

import java.util.Arrays;
import java.util.function.IntPredicate;

import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.TokenMatcher;
import dev.formwork.support.Internal;
import dev.formwork.trie.TokenBits;

/**
 * The tokens that may be sampled at one step: mutable {@link TokenBits}, reused from step
 * to step.
 */
public final class AllowedTokens {

	private final long[] words;

	public AllowedTokens(int vocabularySize) {
		this.words = new long[TokenBits.wordsFor(vocabularySize)];
	}

	@Internal
	public AllowedTokens copy() {
		AllowedTokens copy = new AllowedTokens(this.words.length * Long.SIZE);
		copy.setTo(this);
		return copy;
	}

	public boolean contains(int token) {
		return TokenBits.contains(this.words, token);
	}

	public void add(int token) {
		TokenBits.add(this.words, token);
	}

	public void remove(int token) {
		TokenBits.remove(this.words, token);
	}

	public int count() {
		return TokenBits.count(this.words);
	}

	/** Writes the ids in ascending order, and returns how many there are. */
	public int copyTo(int[] tokens) {
		return TokenBits.copyTo(this.words, tokens);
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

	/** Takes a matcher's mask as it is. */
	@Internal
	public void setToMaskOf(TokenMatcher matcher) {
		matcher.fillMask(this.words);
	}

	@Internal
	public void setTo(AllowedTokens other) {
		System.arraycopy(other.words, 0, this.words, 0, this.words.length);
	}

	@Internal
	public void retain(AllowedTokens other) {
		TokenBits.retainAll(this.words, other.words);
	}

}
