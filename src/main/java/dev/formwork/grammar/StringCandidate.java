package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/**
 * One way in which the string being read may turn out. A strand exists only while it can
 * still be completed.
 */
sealed interface StringCandidate permits WordCandidate, PatternCandidate {

	/** Tells the {@link StringContext} who asked for this strand. */
	int constraintId();

	@Nullable StringCandidate next(int codePoint);

	/** Whether some character from {@code first} to {@code last} may come next. */
	boolean continuesWithin(int first, int last);

	boolean canEnd();

	/** The cheapest rest of the string, counting what must follow it. */
	Remainder cheapestRemainder(StringContext context);

	/** The words that this strand knows one by one, for or against. */
	@Nullable WordTrie listedWords();

	default boolean continuesAfter(int partial) {
		return continuesWithin(JsonChars.first(partial), JsonChars.last(partial)) || (JsonChars.mayBeAnyAstral(partial)
				&& continuesWithin(JsonChars.FIRST_ASTRAL, Character.MAX_CODE_POINT));
	}

	record Remainder(String text, long cost) {
	}

}
