package dev.formwork.schema;

import java.util.LinkedHashSet;
import java.util.Set;

import dev.formwork.automaton.Automata;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A set of strings.
 *
 * @param words if present, the members; {@code language} and {@code barredWords} then
 * rule out nothing
 * @param certain the strings whose membership is beyond doubt, and so may be generated
 * (see {@link Formats})
 * @param span the {@code x-verbatim} that the strings must pass, if any
 * @param notSpan the one that they must fail. The text is not known here, so a shape with
 * either may have fewer members than its other parts allow.
 */
public record StringShape(@Nullable Set<String> words, Language language, Dfa certain, Set<String> barredWords,
		@Nullable Origin span, @Nullable Origin notSpan) {

	public static final StringShape ANY = of(Language.ANYTHING);

	/** A shape that does not depend on the request's text. */
	public StringShape(@Nullable Set<String> words, Language language, Dfa certain, Set<String> barredWords) {
		this(words, language, certain, barredWords, null, null);
	}

	static StringShape of(Language language) {
		return new StringShape(null, language, Dfa.ANYTHING, Set.of());
	}

	static StringShape of(Set<String> words) {
		return new StringShape(words, Language.ANYTHING, Dfa.ANYTHING, Set.of());
	}

	static StringShape except(Set<String> words) {
		return new StringShape(null, Language.ANYTHING, Dfa.ANYTHING, words);
	}

	static StringShape ofSpans(Origin keyword) {
		return new StringShape(null, new Language(Dfa.ANYTHING, 1, Dfa.NEVER), Dfa.ANYTHING, Set.of(), keyword, null);
	}

	static StringShape exceptSpans(Origin keyword) {
		return new StringShape(null, Language.ANYTHING, Dfa.ANYTHING, Set.of(), null, keyword);
	}

	/** The keyword that makes the members depend on the request's text, if one does. */
	@Internal
	public @Nullable Origin verbatim() {
		return (span != null) ? span : notSpan;
	}

	StringShape and(StringShape other, WorkBudget budget) {
		if (other.words != null && (words == null || other.words.size() < words.size())) {
			return other.and(this, budget);
		}
		Dfa bothCertain = Automata.intersection(certain, other.certain, budget);
		Origin bothSpan = (span != null) ? span : other.span;
		Origin bothNotSpan = (notSpan != null) ? notSpan : other.notSpan;
		if (words == null) {
			budget.spend(WorkBudget.STEPS_PER_ENTRY);
			return new StringShape(null, language.and(other.language, budget), bothCertain,
					Sets.union(barredWords, other.barredWords), bothSpan, bothNotSpan);
		}
		Set<String> kept = new LinkedHashSet<>();
		for (String word : words) {
			budget.spend(2 + word.length() / 8);
			if (other.contains(word)) {
				kept.add(word);
			}
		}
		boolean unchanged = kept.size() == words.size();
		budget.spend(WorkBudget.STEPS_PER_ENTRY * (unchanged ? 1L : 1L + kept.size()));
		return new StringShape(unchanged ? words : kept, Language.ANYTHING, bothCertain, Set.of(), bothSpan,
				bothNotSpan);
	}

	private boolean contains(String text) {
		return (words != null) ? words.contains(text) : language.contains(text) && !barredWords.contains(text);
	}

	/** May be false for a finite language whose every string is barred. */
	boolean isEmpty() {
		return (span != null && notSpan != null) || ((words != null) ? words.isEmpty() : language.isEmpty());
	}

	/** The members that may be generated, as one automaton. */
	Dfa toDfa(WorkBudget budget) {
		Dfa members = (words != null) ? Automata.ofWords(words, budget)
				: Automata.difference(language.toDfa(budget), Automata.ofWords(barredWords, budget), budget);
		return Automata.intersection(members, certain, budget);
	}

}
