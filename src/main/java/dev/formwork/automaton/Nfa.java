package dev.formwork.automaton;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Thompson's construction, with two more kinds of state for assertions. A lookahead is a
 * second path that must, or must not, match from the same place. A lookbehind is compiled
 * to a DFA of its own, which reads the input alongside and accepts where the lookbehind
 * matches. The start anchor is the simplest such DFA.
 * <p>
 * An atomic group is built from lookaheads. At each choice inside it, the second way is
 * open only if the first cannot reach the group's end, so {@code (?>a|ab)} becomes
 * {@code a|(?!a)ab}. Those lookaheads lead into a copy of the group that stops at its
 * end.
 */
final class Nfa {

	static final int MATCH = 0;

	/** Matches only where the input ends. */
	static final int END = 1;

	private static final int MAX_STATES = 4 * Automata.MAX_STATES;

	final List<NfaState> states = new ArrayList<>(List.of(new Final(), new Final()));

	final Numbering<CodePointSet> sets = new Numbering<>();

	final Numbering<Dfa> lookbehinds = new Numbering<>();

	final int start;

	/**
	 * By identity: a repeat asks for the same one many times, and hashing a tree is slow.
	 */
	private final IdentityHashMap<Regex, Dfa> lookbehindsByRegex = new IdentityHashMap<>();

	private final WorkBudget budget;

	/**
	 * Accepts the strings that end in a match if {@code toEnd}, and otherwise those that
	 * contain one.
	 */
	Nfa(Regex regex, boolean toEnd, WorkBudget budget) {
		this.budget = budget;
		Regex skip = new Regex.Repeat(new Regex.Chars(CodePointSet.ALL), 0, Regex.UNBOUNDED, false, 1, 0);
		int exit = toEnd ? END : MATCH;
		this.start = (regex instanceof Regex.Sequence(var parts) && !parts.isEmpty()
				&& parts.getFirst() == Regex.Anchor.START)
						? add(new Regex.Sequence(parts.subList(1, parts.size())), exit) : add(skip, add(regex, exit));
	}

	/** Adds the states that match {@code regex} and go on to {@code next}. */
	private int add(Regex regex, int next) {
		budget.spend(1);
		return switch (regex) {
			case Regex.Chars(var set) -> {
				budget.spend(set.boundaries().length / 16);
				yield add(new Read(sets.get(sets.numberOf(set)), next));
			}
			case Regex.Group(var body, var _) -> add(body, next);
			case Regex.Sequence(var parts) -> {
				int entry = next;
				for (Regex part : parts.reversed()) {
					entry = add(part, entry);
				}
				yield entry;
			}
			case Regex.Alternation(var options) -> {
				int entry = add(options.getFirst(), next);
				for (Regex option : options.subList(1, options.size())) {
					entry = add(new Split(entry, add(option, next)));
				}
				yield entry;
			}
			case Regex.Repeat repeat -> addRepeat(repeat, next);
			case Regex.Anchor anchor -> add((anchor == Regex.Anchor.END) ? new Ahead(END, false, next)
					: new Behind(lookbehinds.numberOf(Automata.ofLengths(0, 0, budget)), false, next));
			case Regex.Look(var body, var behind, var negated) -> add(behind
					? new Behind(lookbehindOf(body), negated, next) : new Ahead(add(body, MATCH), negated, next));
			case Regex.Atomic(var body) -> addAtomic(body, new AtomicStates(next, MATCH)).real();
			case Regex.BackReference _ -> throw new BeyondReachException("back-reference");
		};
	}

	private int addRepeat(Regex.Repeat repeat, int next) {
		int entry = next;
		if (repeat.max() == Regex.UNBOUNDED) {
			entry = add(new Final());
			states.set(entry, new Split(add(repeat.body(), entry), next));
		}
		else {
			for (int count = repeat.min(); count < repeat.max(); count++) {
				entry = add(new Split(add(repeat.body(), entry), next));
			}
		}
		for (int count = 0; count < repeat.min(); count++) {
			entry = add(repeat.body(), entry);
		}
		return entry;
	}

	private AtomicStates addAtomic(Regex regex, AtomicStates next) {
		budget.spend(1);
		return switch (regex) {
			case Regex.Group(var body, var _) -> addAtomic(body, next);
			case Regex.Sequence(var parts) -> {
				AtomicStates entry = next;
				for (Regex part : parts.reversed()) {
					entry = addAtomic(part, entry);
				}
				yield entry;
			}
			case Regex.Alternation(var options) -> {
				AtomicStates entry = addAtomic(options.getLast(), next);
				for (Regex option : options.reversed().subList(1, options.size())) {
					entry = preferring(addAtomic(option, next), entry);
				}
				yield entry;
			}
			case Regex.Repeat repeat -> addAtomicRepeat(repeat, next);
			default -> new AtomicStates(add(regex, next.real()), add(regex, next.probe()));
		};
	}

	private AtomicStates addAtomicRepeat(Regex.Repeat repeat, AtomicStates next) {
		AtomicStates entry = next;
		if (repeat.max() == Regex.UNBOUNDED) {
			if (mayBeEmpty(repeat.body())) {
				throw new BeyondReachException("an atomic repeat of something that may be empty");
			}
			entry = new AtomicStates(add(new Final()), add(new Final()));
			AtomicStates choice = iterateOrExit(repeat, entry, next);
			states.set(entry.real(), states.get(choice.real()));
			states.set(entry.probe(), states.get(choice.probe()));
		}
		else {
			for (int count = repeat.min(); count < repeat.max(); count++) {
				entry = iterateOrExit(repeat, entry, next);
			}
		}
		for (int count = 0; count < repeat.min(); count++) {
			entry = addAtomic(repeat.body(), entry);
		}
		return entry;
	}

	private AtomicStates iterateOrExit(Regex.Repeat repeat, AtomicStates afterIteration, AtomicStates exit) {
		AtomicStates iteration = addAtomic(repeat.body(), afterIteration);
		return repeat.lazy() ? preferring(exit, iteration) : preferring(iteration, exit);
	}

	private AtomicStates preferring(AtomicStates first, AtomicStates second) {
		return new AtomicStates(add(new Split(first.real(), add(new Ahead(first.probe(), true, second.real())))),
				add(new Split(first.probe(), second.probe())));
	}

	private boolean mayBeEmpty(Regex regex) {
		budget.spend(2);
		return switch (regex) {
			case Regex.Chars _ -> false;
			case Regex.Sequence(var parts) -> parts.stream().allMatch(this::mayBeEmpty);
			case Regex.Alternation(var options) -> options.stream().anyMatch(this::mayBeEmpty);
			case Regex.Repeat repeat -> repeat.min() == 0 || mayBeEmpty(repeat.body());
			case Regex.Group(var body, var _) -> mayBeEmpty(body);
			case Regex.Atomic(var body) -> mayBeEmpty(body);
			case Regex.Anchor _, Regex.Look _, Regex.BackReference _ -> true;
		};
	}

	private int lookbehindOf(Regex lookbehind) {
		return lookbehinds.numberOf(lookbehindsByRegex.computeIfAbsent(lookbehind, (_) -> {
			Nfa inner = new Nfa(lookbehind, true, budget);
			if (inner.states.stream().anyMatch(Ahead.class::isInstance)) {
				throw new BeyondReachException("a lookahead inside a lookbehind");
			}
			return Determinizer.determinize(inner, budget);
		}));
	}

	private int add(NfaState state) {
		if (states.size() == MAX_STATES) {
			throw Automata.tooLarge();
		}
		budget.spend(8);
		states.add(state);
		return states.size() - 1;
	}

	/**
	 * One place inside an atomic group.
	 *
	 * @param real the state that goes on after the group
	 * @param probe the state in the copy, which matches at the group's end
	 */
	private record AtomicStates(int real, int probe) {
	}

	sealed interface NfaState {

	}

	record Final() implements NfaState {
	}

	record Read(CodePointSet set, int next) implements NfaState {
	}

	record Split(int first, int second) implements NfaState {
	}

	record Ahead(int condition, boolean negated, int next) implements NfaState {
	}

	record Behind(int lookbehind, boolean negated, int next) implements NfaState {
	}

}
