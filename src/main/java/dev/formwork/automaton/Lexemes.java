package dev.formwork.automaton;

import java.util.List;
import java.util.stream.IntStream;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.formwork.support.Internal;

/**
 * Reads and compiles the terminals of a context-free grammar, each of which matches a
 * whole text. All is at the cost of the current budget.
 */
@Internal
public final class Lexemes {

	private static final Cache<Regex, Compiled> COMPILED = Caffeine.newBuilder()
		.executor(Runnable::run)
		.maximumWeight(32 << 20)
		.<Regex, Compiled>weigher((_, compiled) -> (int) (compiled.dfa().sizeInBytes() + compiled.steps()))
		.build();

	private Lexemes() {
	}

	/**
	 * Reads a pattern in the dialect of Lark's grammars, which is Rust's. Anchors at its
	 * ends say nothing, and are dropped.
	 * @throws PatternSyntaxException if it is malformed
	 * @throws BeyondReachException if it has a feature whose meaning depends on the text
	 * around it, or on the order of matching
	 */
	public static Regex parse(String source, boolean ignoreCase, boolean dotAll) {
		Regex regex = RegexParser.parseRust(PcrePattern.rewrite(source).source(), new Flags(ignoreCase, false, dotAll),
				WorkBudget.current());
		return plain(regex, true, true);
	}

	private static Regex plain(Regex regex, boolean atStart, boolean atEnd) {
		return switch (regex) {
			case Regex.Chars chars -> chars;
			case Regex.Group(Regex body, int _) -> plain(body, atStart, atEnd);
			case Regex.Alternation(List<Regex> options) ->
				new Regex.Alternation(options.stream().map((option) -> plain(option, atStart, atEnd)).toList());
			case Regex.Sequence(List<Regex> parts) -> new Regex.Sequence(IntStream.range(0, parts.size())
				.mapToObj((i) -> plain(parts.get(i), atStart && i == 0, atEnd && i == parts.size() - 1))
				.toList());
			case Regex.Repeat repeat when !repeat.lazy() ->
				repeat(plain(repeat.body(), false, false), repeat.min(), repeat.max());
			case Regex.Repeat _ -> throw new BeyondReachException("a lazy quantifier such as *?");
			case Regex.Anchor anchor when (anchor == Regex.Anchor.START) ? atStart : atEnd ->
				new Regex.Sequence(List.of());
			case Regex.Anchor _ -> throw new BeyondReachException("an anchor inside a pattern");
			case Regex.Look _ -> throw new BeyondReachException("a lookaround or a word boundary");
			case Regex.BackReference _ -> throw new BeyondReachException("a back-reference");
			case Regex.Atomic _ -> throw new BeyondReachException("an atomic group or a possessive quantifier");
		};
	}

	public static Regex literal(String text, boolean ignoreCase) {
		WorkBudget budget = WorkBudget.current();
		budget.spend((long) WorkBudget.STEPS_PER_ENTRY * text.length());
		return new Regex.Sequence(text.codePoints()
			.mapToObj(CodePointSet::of)
			.<Regex>map((set) -> new Regex.Chars(ignoreCase ? CaseFolding.close(set, budget) : set))
			.toList());
	}

	/**
	 * A greedy repeat.
	 * @param max may be {@link Regex#UNBOUNDED}
	 */
	public static Regex repeat(Regex body, int min, int max) {
		return new Regex.Repeat(body, min, max, false, 1, 0);
	}

	/**
	 * The budget is charged even if the result is cached, so that whether a grammar
	 * compiles does not depend on earlier ones.
	 * @throws BeyondReachException if no automaton of a reasonable size matches it
	 */
	public static Dfa compile(Regex regex) {
		WorkBudget whole = WorkBudget.current();
		Compiled known = COMPILED.getIfPresent(regex);
		if (known != null) {
			whole.spend(known.steps());
			return known.dfa();
		}
		WorkBudget budget = whole.part(Patterns.STEPS_PER_PATTERN);
		try {
			Dfa dfa = Determinizer
				.determinize(new Nfa(new Regex.Sequence(List.of(Regex.Anchor.START, regex)), true, budget), budget);
			COMPILED.put(regex, new Compiled(dfa, budget.spent()));
			return dfa;
		}
		catch (WorkBudget.ExhaustedException ex) {
			throw whole.isExhausted() ? ex : Automata.tooLarge();
		}
	}

	/** Forgets the automata, for a benchmark of cold starts. */
	public static void clearCache() {
		COMPILED.invalidateAll();
	}

	/**
	 * @param steps what compiling took, which also stands in for the size of the
	 * pattern's tree
	 */
	private record Compiled(Dfa dfa, long steps) {
	}

}
