package dev.formwork.cfg;

/**
 * Matches one terminal, byte by byte. From each of its states some text leads to a match,
 * and the vocabulary can spell that text.
 */
sealed interface Lexer extends Terminal.Kind permits LiteralLexer, AutomatonLexer {

	long START = 0;

	long DEAD = -1;

	int NO_SEPARATOR = -1;

	long next(long state, int b);

	boolean accepts(long state);

	/** The bytes that a match lacks at least. */
	int distance(long state);

	/** A byte that brings a match nearer. Not for a state that accepts. */
	int towardsMatch(long state);

	/** Whether {@link #towardsMatch} picks a letter or a digit from several. */
	boolean picksFreely(long state);

	/**
	 * An ignored byte that cannot go on with a match in this state, or
	 * {@link #NO_SEPARATOR}.
	 */
	int separator(long state);

	/**
	 * Whether a match has to take this byte too, and may not end before it. That is the
	 * rule of the longest match. It holds only where a separator could end the match
	 * instead, so it never leads to a dead end.
	 */
	default boolean mustTake(long state, int b) {
		if (b >= 0x80 || separator(state) == NO_SEPARATOR) {
			return false;
		}
		long next = next(state, b);
		return next != DEAD && accepts(next);
	}

}
