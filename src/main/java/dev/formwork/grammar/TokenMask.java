package dev.formwork.grammar;

/** An immutable set of token ids. */
public final class TokenMask {

	private final long[] words;

	private final int count;

	/**
	 * Takes over {@code words}, in which bit {@code i % 64} of word {@code i / 64} is
	 * token i.
	 */
	public TokenMask(long[] words) {
		this.words = words;
		int count = 0;
		for (long word : words) {
			count += Long.bitCount(word);
		}
		this.count = count;
	}

	public boolean allows(int token) {
		return (token >>> 6) < this.words.length && (this.words[token >>> 6] & (1L << token)) != 0;
	}

	public int count() {
		return this.count;
	}

}
