package dev.formwork.automaton;

/**
 * The strings of an automaton whose length in code points lies in a range. Lengths stay
 * outside the automaton, so that a large one costs nothing.
 *
 * @param max the greatest length, or {@link Dfa#NEVER} if there is none
 */
public record Language(Dfa dfa, int min, int max) {

	public static final Language ANYTHING = of(Dfa.ANYTHING);

	public static Language of(Dfa dfa) {
		return new Language(dfa, 0, Dfa.NEVER);
	}

	public Language and(Language other, WorkBudget budget) {
		int bothMin = Math.max(min, other.min);
		int bothMax = Math.min(max, other.max);
		Language both = new Language(Automata.intersection(dfa, other.dfa, budget), bothMin, bothMax);
		if (both.min > 1 || (both.min == 1 && !both.dfa.isEmpty() && both.dfa.accepts(0))) {
			both.dfa.tabulateLengths(budget);
		}
		return both;
	}

	public boolean isEmpty() {
		return dfa.isEmpty() || stillNeeded(0, 0) == Dfa.NEVER;
	}

	public boolean contains(String text) {
		int length = text.codePointCount(0, text.length());
		return length >= min && length <= max && dfa.matches(text);
	}

	/**
	 * The fewest characters that complete a string which has reached this state at this
	 * length, or {@link Dfa#NEVER}.
	 */
	public int stillNeeded(int state, int length) {
		if (state == Dfa.DEAD) {
			return Dfa.NEVER;
		}
		int needed = dfa.shortest(state, min - length);
		return (max == Dfa.NEVER || needed <= max - length) ? needed : Dfa.NEVER;
	}

	/** The same strings, with the lengths unrolled into states. */
	public Dfa toDfa(WorkBudget budget) {
		return Automata.intersection(dfa, Automata.ofLengths(min, max, budget), budget);
	}

}
