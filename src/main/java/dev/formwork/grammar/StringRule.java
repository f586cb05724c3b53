package dev.formwork.grammar;

import java.util.BitSet;
import java.util.Set;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.StringShape;
import org.jspecify.annotations.Nullable;

/** One alternative for a string value. */
sealed interface StringRule {

	StringRule ANY = new PatternRule(Language.ANYTHING, WordTrie.EMPTY, 2);

	static StringRule of(StringShape shape, WorkBudget budget) {
		Set<String> words = shape.words();
		if (words != null) {
			budget.spend(20L * words.size());
			String[] sorted = WordTrie.sorted(shape.certain().acceptsAnything() ? words
					: words.stream().filter(shape.certain()::matches).toList());
			long cost = Cost.NEVER;
			for (String word : sorted) {
				cost = Math.min(cost, 1 + JsonChars.spelledLength(word, 0));
			}
			return new WordRule(WordTrie.of(sorted), cost);
		}
		if (shape.equals(StringShape.ANY)) {
			return ANY;
		}
		Language language = shape.language().and(Language.of(shape.certain()), budget);
		budget.spend(20L * shape.barredWords().size());
		WordTrie barred = WordTrie.of(WordTrie.sorted(shape.barredWords()));
		PatternCandidate start = PatternCandidate.start(language, barred, 0);
		if (start == null) {
			return new PatternRule(language, barred, Cost.NEVER);
		}
		long length = language.stillNeeded(0, 0);
		return new PatternRule(language, barred, (length > PatternRule.MAX_MEASURED) ? 2 + length
				: 1 + JsonChars.spelledLength(start.shortestRest(), 0));
	}

	long cost();

	/**
	 * The candidate for a string that is none of {@code taken}, or null if none is left.
	 */
	@Nullable StringCandidate start(ValueSet taken, int constraintId);

	record WordRule(WordTrie trie, long cost) implements StringRule {

		@Override
		public @Nullable StringCandidate start(ValueSet taken, int constraintId) {
			BitSet open = null;
			if (!taken.words().isEmpty()) {
				open = new BitSet();
				open.set(0, trie.to);
				for (String word : taken.words().toList()) {
					WorkBudget.charge(4);
					int index = trie.indexOf(word);
					if (index >= 0) {
						open.clear(index);
					}
				}
			}
			WordCandidate candidate = new WordCandidate(trie, open, constraintId);
			return candidate.leadsToOpenWord(trie) ? candidate : null;
		}

	}

	record PatternRule(Language language, WordTrie barred, long cost) implements StringRule {

		/** A longer shortest string is taken to be ASCII, and not built to find out. */
		private static final int MAX_MEASURED = 100;

		/**
		 * With this many characters, free text has more values than any array has items.
		 */
		private static final int AMPLE_LENGTH = 2;

		@Override
		public @Nullable StringCandidate start(ValueSet taken, int constraintId) {
			WordTrie all = barred;
			if (!taken.words().isEmpty()) {
				all = taken.wordTrie();
				for (int i = 0; i < barred.to; i++) {
					all = all.with(barred.word(i));
				}
			}
			return PatternCandidate.start(language, all, constraintId);
		}

		boolean isInexhaustible() {
			return cost < Cost.NEVER && (language.dfa().acceptsAnything() ? language.max() >= AMPLE_LENGTH
					: language.min() <= language.dfa().shortest(0, 0) && language.max() == Dfa.NEVER
							&& language.dfa().countStrings() == Dfa.NEVER);
		}

	}

}
