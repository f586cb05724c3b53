package dev.formwork.grammar;

import java.util.BitSet;
import java.util.Set;
import java.util.stream.IntStream;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.Origin;
import dev.formwork.schema.StringShape;
import dev.formwork.span.Spans;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/** One alternative for a string value. */
sealed interface StringRule {

	StringRule ANY = new PatternRule(Language.ANYTHING, WordTrie.EMPTY, 2);

	static StringRule of(StringShape shape, WorkBudget budget) {
		StringRule forAnyText = forAnyText(shape, budget);
		Origin verbatim = shape.verbatim();
		return (verbatim == null) ? forAnyText : new UnboundRule(forAnyText, shape.span() != null, verbatim);
	}

	private static StringRule forAnyText(StringShape shape, WorkBudget budget) {
		Set<String> words = shape.words();
		if (words != null) {
			budget.spend(20L * words.size());
			return WordRule.of(WordTrie.sorted(shape.certain().acceptsAnything() ? words
					: words.stream().filter(shape.certain()::matches).toList()));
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

	/** Whether it is quick to see that there are so many strings. */
	boolean surelyHas(int strings);

	record WordRule(WordTrie trie, long cost) implements StringRule {

		static WordRule of(String[] sorted) {
			long cost = Cost.NEVER;
			for (String word : sorted) {
				cost = Math.min(cost, 1 + JsonChars.spelledLength(word, 0));
			}
			return new WordRule(WordTrie.of(sorted), cost);
		}

		@Override
		public boolean surelyHas(int strings) {
			return trie.to >= strings;
		}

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
			return PatternCandidate.start(language, taken.wordsAnd(barred), constraintId);
		}

		@Override
		public boolean surelyHas(int strings) {
			return cost < Cost.NEVER && (language.dfa().acceptsAnything() ? language.max() >= AMPLE_LENGTH
					: language.min() <= language.dfa().shortest(0, 0) && language.max() == Dfa.NEVER
							&& language.dfa().countStrings() == Dfa.NEVER);
		}

	}

	/**
	 * A string that must pass or fail {@code x-verbatim}, as the cached grammar has it.
	 * Until it is bound to a request's text, it allows whatever some text would.
	 *
	 * @param forAnyText a {@link WordRule} or a {@link PatternRule}
	 * @param isSpan false if the string must not be a span
	 */
	record UnboundRule(StringRule forAnyText, boolean isSpan, Origin origin) implements StringRule {

		@Override
		public long cost() {
			return forAnyText.cost();
		}

		@Override
		public @Nullable StringCandidate start(ValueSet taken, int constraintId) {
			return forAnyText.start(taken, constraintId);
		}

		@Override
		public boolean surelyHas(int strings) {
			return forAnyText.surelyHas(strings);
		}

		StringRule boundTo(QuotableText text, TokenIndex index) {
			if (forAnyText instanceof PatternRule pattern) {
				Spans spans = text.spansIn(pattern.language());
				return isSpan ? SpanRule.of(spans, pattern.barred(), text.firstTokensOf(spans, index))
						: NonSpanRule.of(pattern, spans);
			}
			Spans spans = text.spansIn(SpanRule.ANY_TEXT);
			WordTrie trie = ((WordRule) forAnyText).trie();
			return WordRule.of(IntStream.range(0, trie.to).mapToObj(trie::word).filter((word) -> {
				WorkBudget.charge(2L + 2L * word.length());
				return spans.contains(word) == isSpan;
			}).toArray(String[]::new));
		}

	}

	/** The spans of one request's text that a pattern allows. */
	record SpanRule(Spans spans, WordTrie barred, TokenSet firstTokens, long cost) implements StringRule {

		/** The language of {@code x-verbatim} with no other keyword. */
		private static final Language ANY_TEXT = new Language(Dfa.ANYTHING, 1, Dfa.NEVER);

		static SpanRule of(Spans spans, WordTrie barred, TokenSet firstTokens) {
			SpanCandidate start = SpanCandidate.start(spans, barred, firstTokens, 0);
			return new SpanRule(spans, barred, firstTokens,
					(start == null) ? Cost.NEVER : 1 + JsonChars.spelledLength(start.shortestRest(), 0));
		}

		@Override
		public @Nullable StringCandidate start(ValueSet taken, int constraintId) {
			return SpanCandidate.start(spans, taken.wordsAnd(barred), firstTokens, constraintId);
		}

		@Override
		public boolean surelyHas(int strings) {
			return false;
		}

	}

	/**
	 * The strings of a pattern that are not spans of one request's text.
	 *
	 * @param barred the spans, and the pattern's own barred words
	 */
	record NonSpanRule(PatternRule pattern, WordTrie barred, long cost) implements StringRule {

		static StringRule of(PatternRule pattern, Spans spans) {
			Spans.Prefix root = spans.root();
			if (root == null) {
				return pattern;
			}
			WordTrie barred = WordTrie.ofSpans(root).withAll(pattern.barred());
			PatternCandidate start = PatternCandidate.start(pattern.language(), barred, 0);
			return new NonSpanRule(pattern, barred,
					(start == null) ? Cost.NEVER : 1 + JsonChars.spelledLength(start.shortestRest(), 0));
		}

		@Override
		public @Nullable StringCandidate start(ValueSet taken, int constraintId) {
			WordTrie all = barred;
			for (String word : taken.words().toList()) {
				all = all.with(word);
			}
			return PatternCandidate.start(pattern.language(), all, constraintId);
		}

		@Override
		public boolean surelyHas(int strings) {
			return pattern.surelyHas(strings);
		}

	}

}
