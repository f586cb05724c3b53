package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/**
 * One alternative for the string that is being read: a list of words, a regular language,
 * or the spans of a text. A candidate exists only while it can still be completed.
 */
sealed interface StringCandidate permits WordCandidate, PatternCandidate, SpanCandidate {

	/** Tells the {@link StringContext} which of its constraints this candidate serves. */
	int constraintId();

	@Nullable StringCandidate next(int codePoint);

	/** Whether some character from {@code first} to {@code last} may come next. */
	boolean continuesWithin(int first, int last);

	boolean canEnd();

	/** The cheapest rest of the string, counting what must follow it. */
	Remainder cheapestRemainder(StringContext context);

	/**
	 * The words that start with the text so far, and that this candidate allows or bars
	 * one by one. Cached masks do not know them.
	 */
	@Nullable WordTrie listedWords();

	default boolean continuesAfter(int partial) {
		return continuesWithin(JsonChars.first(partial), JsonChars.last(partial)) || (JsonChars.mayBeAnyAstral(partial)
				&& continuesWithin(JsonChars.FIRST_ASTRAL, Character.MAX_CODE_POINT));
	}

	record Remainder(String text, long cost) {
	}

}
