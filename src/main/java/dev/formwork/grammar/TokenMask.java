package dev.formwork.grammar;

import dev.formwork.trie.TokenBits;

/** An immutable set of token ids: a read-only view of {@link TokenBits}. */
public final class TokenMask {

	private final long[] words;

	private final int count;

	/**
	 * Takes over {@code words}, in which bit {@code i % 64} of word {@code i / 64} is
	 * token i.
	 */
	public TokenMask(long[] words) {
		this.words = words;
		this.count = TokenBits.count(words);
	}

	public boolean allows(int token) {
		return TokenBits.contains(this.words, token);
	}

	public int count() {
		return this.count;
	}

}
