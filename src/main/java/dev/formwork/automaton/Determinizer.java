package dev.formwork.automaton;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The subset construction, extended to lookahead as for an alternating automaton.
 * <p>
 * A plain subset says "one of these NFA states matches the rest of the input". Here a DFA
 * state is a <em>formula</em> in disjunctive normal form. One of its <em>clauses</em>
 * must hold, and a clause needs all of its literals. A literal says that an NFA state
 * matches the rest, or that another formula does not. {@code ^(?!ab)a.} starts with one
 * clause: {@code a.} matches, and {@code ab} does not. Without lookahead every clause has
 * one literal, and this is the textbook algorithm.
 * <p>
 * A DFA state also holds the state of each lookbehind's automaton. Formulas and clauses
 * are interned as ascending arrays of numbers. A literal is an NFA state, or the bitwise
 * complement of the formula that it negates.
 */
final class Determinizer {

	private static final int FALSE = 0;

	private static final int TRUE = 1;

	private static final int EMPTY_CLAUSE = 0;

	private final Nfa nfa;

	private final WorkBudget budget;

	private final Numbering<Ints> clauses = new Numbering<>();

	private final Numbering<Ints> formulas = new Numbering<>();

	private final Map<BitSet, Map<Integer, Integer>> closuresByLookbehinds = new HashMap<>();

	private Determinizer(Nfa nfa, WorkBudget budget) {
		this.nfa = nfa;
		this.budget = budget;
		clauses.numberOf(new Ints());
		formulas.numberOf(new Ints());
		formulas.numberOf(new Ints(EMPTY_CLAUSE));
	}

	static Dfa determinize(Nfa nfa, WorkBudget budget) {
		Determinizer determinizer = new Determinizer(nfa, budget);
		List<Dfa> lookbehinds = nfa.lookbehinds.values();
		Ints starts = new Ints(lookbehinds.stream().mapToInt(Dfa::start).toArray());
		Alphabet alphabet = Alphabet.dividing(nfa.sets.values(), lookbehinds.stream().map(Dfa::alphabet).toList(),
				budget);
		return Automata.explore(alphabet,
				new SubsetState(determinizer.closure(nfa.start, determinizer.matchingLookbehinds(starts)), starts),
				determinizer::next, (subset) -> determinizer.holdsAtEnd(subset.formula()), budget);
	}

	private SubsetState next(SubsetState subset, int codePoint) {
		if (subset.formula() <= TRUE) {
			return subset;
		}
		budget.spend(2L * subset.lookbehinds().values().length);
		int[] states = subset.lookbehinds().values().clone();
		Arrays.setAll(states, (i) -> Automata.step(nfa.lookbehinds.get(i), states[i], codePoint));
		Ints lookbehinds = new Ints(states);
		int formula = derive(subset.formula(), codePoint, matchingLookbehinds(lookbehinds));
		return new SubsetState(formula, (formula <= TRUE) ? new Ints() : lookbehinds);
	}

	private BitSet matchingLookbehinds(Ints lookbehinds) {
		BitSet matching = new BitSet();
		for (int i = 0; i < lookbehinds.values().length; i++) {
			matching.set(i, Automata.accepts(nfa.lookbehinds.get(i), lookbehinds.values()[i]));
		}
		return matching;
	}

	/** What must hold after {@code codePoint} for the formula to hold before it. */
	private int derive(int formula, int codePoint, BitSet matching) {
		List<Integer> options = new ArrayList<>();
		for (int clause : formulas.get(formula).values()) {
			int result = TRUE;
			for (int literal : clauses.get(clause).values()) {
				budget.spend(1);
				if (literal < 0) {
					result = and(result, not(derive(~literal, codePoint, matching)));
				}
				else if (nfa.states.get(literal) instanceof Nfa.Read read && read.set().contains(codePoint)) {
					result = and(result, closure(read.next(), matching));
				}
				else {
					result = FALSE;
					break;
				}
			}
			if (result != FALSE) {
				options.add(result);
			}
		}
		return or(options);
	}

	private boolean holdsAtEnd(int formula) {
		budget.spend(5L + formulas.get(formula).values().length);
		return Arrays.stream(formulas.get(formula).values())
			.anyMatch((clause) -> Arrays.stream(clauses.get(clause).values())
				.allMatch((literal) -> (literal < 0) ? !holdsAtEnd(~literal) : literal == Nfa.END));
	}

	/**
	 * The epsilon closure: the formula for "this state matches the rest", in terms of
	 * states that read a character.
	 * @param matching the lookbehinds that match at this place
	 */
	private int closure(int state, BitSet matching) {
		Map<Integer, Integer> closures = closuresByLookbehinds.computeIfAbsent(matching, (_) -> new HashMap<>());
		Integer known = closures.get(state);
		if (known != null) {
			return known;
		}
		record Path(int state, int condition) {
		}
		List<Integer> options = new ArrayList<>();
		Set<Path> seen = new HashSet<>();
		Deque<Path> paths = new ArrayDeque<>(List.of(new Path(state, TRUE)));
		while (!paths.isEmpty()) {
			Path path = paths.pop();
			budget.spend(4);
			if (path.condition() == FALSE || !seen.add(path)) {
				continue;
			}
			switch (nfa.states.get(path.state())) {
				case Nfa.Split(int first, int second) -> {
					paths.push(new Path(first, path.condition()));
					paths.push(new Path(second, path.condition()));
				}
				case Nfa.Ahead(int condition, boolean negated, int next) -> {
					int ahead = closure(condition, matching);
					paths.push(new Path(next, and(path.condition(), negated ? not(ahead) : ahead)));
				}
				case Nfa.Behind(int index, boolean negated, int next) ->
					paths.push(new Path(next, (matching.get(index) != negated) ? path.condition() : FALSE));
				case Nfa.Read _, Nfa.Final _ ->
					options.add(and(path.condition(), (path.state() == Nfa.MATCH) ? TRUE : literal(path.state())));
			}
		}
		int closure = or(options);
		closures.put(state, closure);
		return closure;
	}

	private int literal(int literal) {
		return formulas.numberOf(new Ints(clauses.numberOf(new Ints(literal))));
	}

	private int not(int formula) {
		return (formula <= TRUE) ? TRUE - formula : literal(~formula);
	}

	private int and(int a, int b) {
		if (a <= TRUE || b <= TRUE) {
			return (a == FALSE || b == FALSE) ? FALSE : Math.max(a, b);
		}
		IntStream.Builder products = IntStream.builder();
		for (int left : formulas.get(a).values()) {
			for (int right : formulas.get(b).values()) {
				Ints clause = clauses.get(left).union(clauses.get(right));
				budget.spend(WorkBudget.STEPS_PER_ENTRY + clause.values().length);
				products.add(clauses.numberOf(clause));
			}
		}
		return formulaOf(products.build());
	}

	private int or(List<Integer> options) {
		if (options.size() <= 1) {
			return options.isEmpty() ? FALSE : options.getFirst();
		}
		return formulaOf(options.stream().flatMapToInt((option) -> Arrays.stream(formulas.get(option).values())));
	}

	private int formulaOf(IntStream anyOfClauses) {
		int[] sorted = anyOfClauses.toArray();
		budget.spend(10 + sorted.length);
		Arrays.sort(sorted);
		int size = 0;
		for (int clause : sorted) {
			if (size == 0 || clause != sorted[size - 1]) {
				sorted[size++] = clause;
			}
		}
		return (size > 0 && sorted[0] == EMPTY_CLAUSE) ? TRUE
				: formulas.numberOf(new Ints(Arrays.copyOf(sorted, size)));
	}

	private record SubsetState(int formula, Ints lookbehinds) {
	}

}
