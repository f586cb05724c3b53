package dev.formwork.automaton;

import java.util.List;
import java.util.regex.PatternSyntaxException;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/** Compiles ECMA-262 patterns, each once: the same ones recur from schema to schema. */
public final class Patterns {

	/**
	 * A fifth of a schema's default budget, so that one costly pattern can be relaxed
	 * without failing the whole schema.
	 */
	static final long STEPS_PER_PATTERN = 20_000_000;

	private static final Cache<String, CompiledPattern> COMPILED = Caffeine.newBuilder()
		.executor(Runnable::run)
		.maximumWeight(32 << 20)
		.<String, CompiledPattern>weigher((source, compiled) -> 2 * source.length() + compiled.sizeInBytes())
		.build();

	private Patterns() {
	}

	/**
	 * Reads a pattern without compiling it, at the cost of the current budget.
	 * @throws PatternSyntaxException if the pattern is malformed, as far as it can be
	 * read
	 */
	public static void checkSyntax(String source) {
		isReadable(source, false);
	}

	/**
	 * As {@link #checkSyntax}, and says whether the pattern is short enough for the
	 * matchers to read to its end.
	 * @param atomicAllowed whether it may have PCRE's atomic groups and possessive
	 * quantifiers, which both matchers know
	 */
	@Internal
	public static boolean isReadable(String source, boolean atomicAllowed) {
		WorkBudget budget = WorkBudget.current();
		try {
			RegexParser.parse(source, atomicAllowed, budget.part(STEPS_PER_PATTERN));
			return true;
		}
		catch (WorkBudget.ExhaustedException ex) {
			if (budget.isExhausted()) {
				throw ex;
			}
			return false;
		}
	}

	/**
	 * The strings in which the pattern finds a match. The budget is charged even if the
	 * result is cached, so that whether a schema compiles does not depend on earlier
	 * ones.
	 * @throws PatternSyntaxException if the pattern is malformed
	 * @throws BeyondReachException if no automaton of a reasonable size matches it
	 */
	public static Language compile(String source, WorkBudget budget) {
		CompiledPattern compiled = COMPILED.getIfPresent(source);
		if (compiled == null) {
			compiled = attempt(source, budget);
			COMPILED.put(source, compiled);
		}
		else {
			budget.spend(compiled.steps());
		}
		if (compiled.language() == null) {
			throw new BeyondReachException(compiled.failure());
		}
		return compiled.language();
	}

	private static CompiledPattern attempt(String source, WorkBudget whole) {
		WorkBudget budget = whole.part(STEPS_PER_PATTERN);
		try {
			return new CompiledPattern(compile(RegexParser.parse(source, true, budget).regex(), budget), "",
					budget.spent());
		}
		catch (BeyondReachException ex) {
			return new CompiledPattern(null, ex.reason(), budget.spent());
		}
		catch (WorkBudget.ExhaustedException ex) {
			if (whole.isExhausted()) {
				throw ex;
			}
			return new CompiledPattern(null, Automata.tooLarge().reason(), STEPS_PER_PATTERN);
		}
	}

	private static Language compile(Regex regex, WorkBudget budget) {
		// In ^[a-f]{2,4000}$ the counts are the string's length, and need no states.
		if (regex instanceof Regex.Sequence(var parts) && parts.size() == 3 && parts.getFirst() == Regex.Anchor.START
				&& parts.getLast() == Regex.Anchor.END && ungrouped(parts.get(1)) instanceof Regex.Repeat repeat
				&& ungrouped(repeat.body()) instanceof Regex.Chars(var set)) {
			Dfa anyNumber = Automata.explore(Alphabet.dividing(List.of(set), List.of(), budget), true,
					(inside, codePoint) -> inside && set.contains(codePoint), (inside) -> inside, budget);
			return new Language(anyNumber, repeat.min(), repeat.max());
		}
		return Language.of(Determinizer.determinize(new Nfa(regex, false, budget), budget));
	}

	private static Regex ungrouped(Regex regex) {
		return (regex instanceof Regex.Group group) ? ungrouped(group.body()) : regex;
	}

	private record CompiledPattern(@Nullable Language language, String failure, long steps) {

		int sizeInBytes() {
			return (language == null) ? 200 : (int) language.dfa().sizeInBytes();
		}

	}

}
