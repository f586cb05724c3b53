package dev.formwork.grammar;

import java.util.BitSet;

import org.jspecify.annotations.Nullable;

/** Where a string stands, as a value or as a key. It decides what follows the string. */
interface StringContext {

	boolean isKey();

	/** Whether the text is part of an item that has to differ from others. */
	boolean captures();

	/**
	 * The state after a text that satisfies the constraints with these ids.
	 * @param text null stands for any text that is neither a listed word nor captured
	 */
	ParseState after(BitSet constraintIds, @Nullable String text);

	/** The same for a text that satisfies just one constraint. */
	ParseState after(int constraintId, @Nullable String text);

	/**
	 * The cost of what follows the string, less a part that is the same for all
	 * candidates.
	 * @param word the text's index in its trie, or -1
	 */
	long costAfter(int constraintId, int word);

	/**
	 * The index of a cheapest word in this range, or -1 if the caller has to compare them
	 * all.
	 */
	int cheapestWord(int constraintId, int from, int to);

	/** The state before the opening quote. */
	ParseState beforeQuote();

}
