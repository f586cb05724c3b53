package dev.formwork.grammar;

/**
 * Follows one text through a grammar of any kind, token by token. It only ever stands
 * where the text can still be finished, so its mask is never empty. For one thread at a
 * time.
 */
public interface TokenMatcher {

	/**
	 * Writes the tokens that may come next over {@code words}, in which bit
	 * {@code i % 64} of word {@code i / 64} is token i. End tokens are included where
	 * {@link #canEnd()}.
	 */
	void fillMask(long[] words);

	/**
	 * Consumes a token that does not end the sequence; returns false, and stays put, if
	 * the mask lacks it.
	 */
	boolean advance(int token);

	/** Consumes bytes; returns false, and stays put, unless all of them may come. */
	boolean advance(byte[] bytes);

	/** Whether the bytes so far are a whole text. */
	boolean canEnd();

	/** Whether the text is whole and nothing may follow. */
	boolean isFinished();

	/** The bytes that must come next, up to the first choice. */
	byte[] forcedBytes();

	/**
	 * The bytes that the text lacks at least, or {@link Integer#MAX_VALUE} if that is not
	 * known.
	 */
	int endingLength();

	/** What may come next, in words. */
	String expected();

}
