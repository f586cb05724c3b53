package dev.formwork.automaton;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Builds automata from others. Each method throws {@link BeyondReachException} rather
 * than build one that is too large.
 */
public final class Automata {

	static final int MAX_STATES = 30_000;

	private static final int MAX_TRANSITIONS = 1_000_000;

	private static final int STEPS_PER_TRANSITION = 5;

	private static final int STEPS_PER_AUTOMATON = 400;

	private Automata() {
	}

	public static Dfa intersection(Dfa a, Dfa b, WorkBudget budget) {
		if (a.equals(b) || b.acceptsAnything() || a.isEmpty()) {
			return a;
		}
		return (a.acceptsAnything() || b.isEmpty()) ? b : product(a, b, true, budget);
	}

	public static Dfa difference(Dfa a, Dfa b, WorkBudget budget) {
		if (a.isEmpty() || b.isEmpty()) {
			return a;
		}
		return (a.equals(b) || b.acceptsAnything()) ? Dfa.NOTHING : product(a, b, false, budget);
	}

	public static Dfa complement(Dfa a, WorkBudget budget) {
		return difference(Dfa.ANYTHING, a, budget);
	}

	/**
	 * The product construction: the strings of {@code a} that {@code b} accepts if
	 * {@code wanted}, and rejects otherwise.
	 */
	private static Dfa product(Dfa a, Dfa b, boolean wanted, WorkBudget budget) {
		record Pair(int left, int right) {
		}
		Pair dead = new Pair(Dfa.DEAD, Dfa.DEAD);
		Alphabet alphabet = Alphabet.dividing(List.of(), List.of(a.alphabet(), b.alphabet()), budget);
		return explore(alphabet, new Pair(0, 0), (pair, codePoint) -> {
			int left = step(a, pair.left(), codePoint);
			int right = step(b, pair.right(), codePoint);
			return (left == Dfa.DEAD || (wanted && right == Dfa.DEAD)) ? dead : new Pair(left, right);
		}, (pair) -> accepts(a, pair.left()) && accepts(b, pair.right()) == wanted, budget);
	}

	static int step(Dfa dfa, int state, int codePoint) {
		return (state == Dfa.DEAD) ? Dfa.DEAD : dfa.next(state, codePoint);
	}

	static boolean accepts(Dfa dfa, int state) {
		return state != Dfa.DEAD && dfa.accepts(state);
	}

	/** The strings with a length in this range; {@code max} may be {@link Dfa#NEVER}. */
	public static Dfa ofLengths(int min, int max, WorkBudget budget) {
		int last = (max == Dfa.NEVER) ? min : max + 1;
		return (last == 0) ? Dfa.ANYTHING : explore(Alphabet.UNDIVIDED, 0, (length, _) -> Math.min(length + 1, last),
				(length) -> length >= min && length <= max, budget);
	}

	public static Dfa ofWords(Collection<String> words, WorkBudget budget) {
		Map<Ints, Integer> trie = new HashMap<>();
		Set<Integer> ends = new HashSet<>();
		for (String word : words) {
			budget.spend(2L * WorkBudget.STEPS_PER_ENTRY * word.length());
			int node = 0;
			for (int codePoint : word.codePoints().toArray()) {
				node = trie.computeIfAbsent(new Ints(node, codePoint), (_) -> trie.size() + 1);
			}
			ends.add(node);
		}
		List<CodePointSet> letters = trie.keySet()
			.stream()
			.map((edge) -> CodePointSet.of(edge.values()[1]))
			.distinct()
			.toList();
		return explore(Alphabet.dividing(letters, List.of(), budget), 0,
				(node, codePoint) -> trie.getOrDefault(new Ints(node, codePoint), Dfa.DEAD), ends::contains, budget);
	}

	/** The minimal automaton of the states that can be reached from {@code start}. */
	static <S> Dfa explore(Alphabet alphabet, S start, Transition<S> transition, Predicate<S> accepts,
			WorkBudget budget) {
		budget.spend(STEPS_PER_AUTOMATON);
		int symbols = alphabet.size();
		Numbering<S> states = new Numbering<>();
		states.numberOf(start);
		int[] targets = new int[16 * symbols];
		for (int state = 0; state < states.size(); state++) {
			if (state > MAX_STATES || (long) state * symbols > MAX_TRANSITIONS) {
				throw tooLarge();
			}
			budget.spend((long) STEPS_PER_TRANSITION * symbols);
			if ((state + 1) * symbols > targets.length) {
				targets = Arrays.copyOf(targets, 2 * targets.length);
			}
			for (int symbol = 0; symbol < symbols; symbol++) {
				targets[state * symbols + symbol] = states
					.numberOf(transition.next(states.get(state), alphabet.firstMember(symbol)));
			}
		}
		boolean[] accepting = new boolean[states.size()];
		for (int state = 0; state < accepting.length; state++) {
			accepting[state] = accepts.test(states.get(state));
		}
		return Minimizer.minimize(alphabet, Arrays.copyOf(targets, accepting.length * symbols), accepting);
	}

	static BeyondReachException tooLarge() {
		return new BeyondReachException("its automaton would be too large");
	}

	interface Transition<S> {

		S next(S state, int codePoint);

	}

}
