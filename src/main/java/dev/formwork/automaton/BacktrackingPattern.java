package dev.formwork.automaton;

import org.jspecify.annotations.Nullable;

/**
 * Matches an ECMA-262 pattern by backtracking, for the validator. That supports
 * back-references, and shares no matching code with the automata that it checks.
 * <p>
 * Backtracking can take exponential time, so it has a limit on steps. After the limit has
 * been hit once, the pattern's automaton answers instead. Both are charged to the
 * {@link WorkBudget#current() current budget}. Safe for use by several threads.
 */
public final class BacktrackingPattern {

	private static final long MAX_STEPS = 5_000_000;

	private static final long STEPS_PER_CHARACTER = 50;

	private final String source;

	private volatile RegexParser.@Nullable Parsed parsed;

	private volatile @Nullable Language automaton;

	/** The pattern is read on first use. */
	public BacktrackingPattern(String source) {
		this.source = source;
	}

	/**
	 * Whether the pattern matches anywhere in the text.
	 * @throws BeyondReachException if neither way of matching gives an answer
	 */
	public boolean foundIn(String text) {
		WorkBudget budget = WorkBudget.current();
		Language language = automaton;
		if (language == null) {
			try {
				return Backtracker.finds(parsed(budget), text,
						budget.part(MAX_STEPS + STEPS_PER_CHARACTER * text.length()));
			}
			catch (WorkBudget.ExhaustedException gaveUp) {
				language = Patterns.compile(source, budget);
				automaton = language;
			}
		}
		budget.spend(1 + text.length());
		return language.contains(text);
	}

	private RegexParser.Parsed parsed(WorkBudget budget) {
		RegexParser.Parsed known = parsed;
		if (known == null) {
			known = RegexParser.parse(source, true, budget.part(Patterns.STEPS_PER_PATTERN));
			parsed = known;
		}
		return known;
	}

}
