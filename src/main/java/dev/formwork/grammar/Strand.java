package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/**
 * One way in which the string being read may turn out. A strand exists only while it can
 * still be completed.
 */
sealed interface Strand permits WordStrand, PatternStrand {

	/** Tells the {@link StringEnd} who asked for this strand. */
	int owner();

	@Nullable Strand next(int codePoint);

	/** Whether some character from {@code first} to {@code last} may come next. */
	boolean continuesWithin(int first, int last);

	boolean canEnd();

	/** The cheapest rest of the string, counting what must follow it. */
	Completion completion(StringEnd end);

	/** The words that this strand knows one by one, for or against. */
	@Nullable WordTrie guide();

	default boolean continuesAfter(int partial) {
		return continuesWithin(JsonChars.first(partial), JsonChars.last(partial)) || (JsonChars.mayBeAnyAstral(partial)
				&& continuesWithin(JsonChars.FIRST_ASTRAL, Character.MAX_CODE_POINT));
	}

	record Completion(String text, long cost) {
	}

}
