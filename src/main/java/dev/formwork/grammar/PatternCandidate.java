package dev.formwork.grammar;

import java.util.Arrays;

import dev.formwork.automaton.Alphabet;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * A string that is to become a member of a regular language, other than some barred
 * words. It runs the automaton and the trie of barred words side by side, and drops the
 * trie once the text has left it.
 *
 * @param state the automaton's state
 * @param length the characters so far; without a maximum, it stops at the minimum, so
 * that free text stays in one state
 * @param barred the barred words that begin with the text so far, if any
 */
record PatternCandidate(Language language, int state, int length, @Nullable WordTrie barred,
		int constraintId) implements StringCandidate {

	/** The characters that a placeholder is made of, where it has the choice. */
	private static final String PREFERRED = "a0123456789bcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_. ";

	static @Nullable PatternCandidate start(Language language, WordTrie barred, int constraintId) {
		return new PatternCandidate(language, language.dfa().start(), 0, barred.isEmpty() ? null : barred, constraintId)
			.ifAlive();
	}

	private @Nullable PatternCandidate ifAlive() {
		boolean alive = language.stillNeeded(state, length) != Dfa.NEVER
				&& (barred == null || canEnd() || continuesWithin(0, Character.MAX_CODE_POINT));
		return alive ? this : null;
	}

	@Override
	public @Nullable PatternCandidate next(int codePoint) {
		int target = language.dfa().next(state, codePoint);
		int longer = (language.max() == Dfa.NEVER) ? Math.min(length + 1, language.min()) : length + 1;
		if (target == state && longer == length && barred == null) {
			return this;
		}
		return new PatternCandidate(language, target, longer, (barred == null) ? null : barred.child(codePoint),
				constraintId)
			.ifAlive();
	}

	@Override
	public boolean continuesWithin(int first, int last) {
		if (unbarredWithin(first, last, Dfa.NEVER - 1) >= 0) {
			return true;
		}
		WordTrie.Edges edges = ((barred == null) ? WordTrie.EMPTY : barred).edges();
		for (int i = edges.ceiling(first); i < edges.labels.length && edges.labels[i] <= last; i++) {
			if (next(edges.labels[i]) != null) {
				return true;
			}
		}
		return false;
	}

	/**
	 * The first character of the range that no barred word continues with, and after
	 * which at most {@code most} more characters are needed. -1 if there is none.
	 */
	private int unbarredWithin(int first, int last, int most) {
		Alphabet alphabet = language.dfa().alphabet();
		WorkBudget.charge(1 + ((barred == null) ? 0 : barred.edges().labels.length / 16));
		for (int i = alphabet.intervalOf(first); i < alphabet.intervals() && alphabet.first(i) <= last; i++) {
			if (neededAfter(alphabet.symbolAt(i)) <= most) {
				for (int c = Math.max(first, alphabet.first(i)); c <= Math.min(last, alphabet.last(i)); c++) {
					if (!Alphabet.isSurrogate(c) && (barred == null || barred.child(c) == null)) {
						return c;
					}
				}
			}
		}
		return -1;
	}

	private int neededAfter(int symbol) {
		return language.stillNeeded(language.dfa().nextBySymbol(state, symbol), length + 1);
	}

	@Override
	public boolean canEnd() {
		return length >= language.min() && language.dfa().accepts(state) && (barred == null || !barred.isWord);
	}

	/** Whether any text at all may follow, provided that it goes on long enough. */
	boolean isUnrestricted() {
		return language.max() == Dfa.NEVER && language.dfa().acceptsAnything(state);
	}

	@Override
	public Remainder cheapestRemainder(StringContext context) {
		String rest = shortestRest();
		return new Remainder(rest, Cost.sum(JsonChars.spelledLength(rest, 0), context.costAfter(constraintId, -1)));
	}

	String shortestRest() {
		StringBuilder rest = new StringBuilder();
		for (PatternCandidate candidate = this; !candidate.canEnd();) {
			if (candidate.barred == null && language.dfa().acceptsAnything(candidate.state)) {
				WorkBudget.charge((language.min() - candidate.length) / 4);
				return rest.repeat(PREFERRED.charAt(0), language.min() - candidate.length).toString();
			}
			int c = candidate.cheapestNext();
			rest.appendCodePoint(c);
			candidate = requireLive(candidate.next(c));
		}
		return rest.toString();
	}

	/**
	 * The next character of an ending. It leaves the barred words at the first chance,
	 * even if following one further would be shorter.
	 */
	private int cheapestNext() {
		WorkBudget.charge(5L + language.dfa().alphabet().size());
		int[] needs = new int[language.dfa().alphabet().size()];
		Arrays.setAll(needs, this::neededAfter);
		for (int most = least(needs, -1); most != Dfa.NEVER; most = least(needs, most)) {
			for (int i = 0; i < PREFERRED.length(); i++) {
				char c = PREFERRED.charAt(i);
				if (needs[language.dfa().alphabet().symbolOf(c)] <= most
						&& (barred == null || barred.child(c) == null)) {
					return c;
				}
			}
			for (int first : new int[] { '#', 0 }) {
				int c = unbarredWithin(first, (first == 0) ? Character.MAX_CODE_POINT : '~', most);
				if (c >= 0) {
					return c;
				}
			}
		}
		for (int c : requireLive(barred).edges().labels) {
			if (next(c) != null) {
				return c;
			}
		}
		throw new IllegalStateException("A live string has no continuation");
	}

	private static int least(int[] values, int above) {
		int least = Dfa.NEVER;
		for (int value : values) {
			least = (value > above) ? Math.min(least, value) : least;
		}
		return least;
	}

	@Override
	public @Nullable WordTrie listedWords() {
		return barred;
	}

}
