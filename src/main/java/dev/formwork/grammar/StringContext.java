package dev.formwork.grammar;

import java.util.BitSet;

import org.jspecify.annotations.Nullable;

/** What follows a string, which depends on whether it is a value or a key. */
interface StringContext {

	boolean isKey();

	/** Whether the text is part of an item that has to differ from others. */
	boolean captures();

	/**
	 * The state after a text that the strands of these owners accept.
	 * @param text null only where the other method allows it
	 */
	ParseState after(BitSet constraintIds, @Nullable String text);

	/**
	 * The state after a text that only this owner's strand accepts, as far as it goes.
	 * @param text null for any text that no guide knows, which is not to be captured
	 */
	ParseState after(int constraintId, @Nullable String text);

	/**
	 * The cost of what follows, up to a constant.
	 * @param word the text's index in its trie, or -1
	 */
	long costAfter(int constraintId, int word);

	/** A word of the range that is known to be among the cheapest, or -1. */
	int cheapestWord(int constraintId, int from, int to);

	/** The state before the opening quote. */
	ParseState beforeQuote();

}
