package dev.formwork.automaton;

import java.lang.ref.SoftReference;
import java.util.Arrays;

import com.github.benmanes.caffeine.cache.Interner;
import org.jspecify.annotations.Nullable;

/**
 * A minimal deterministic automaton over code points. It is trim: some string is accepted
 * from every state, and a transition that could lead to none is {@link #DEAD}. Its
 * numbering is canonical and instances are interned, so two patterns with one language
 * share one automaton, and with it every mask computed for it.
 */
public final class Dfa {

	public static final int DEAD = -1;

	/** Stands for the length of a string that does not exist. */
	public static final int NEVER = Integer.MAX_VALUE;

	private static final Interner<Dfa> INTERNED = Interner.newWeakInterner();

	public static final Dfa ANYTHING = of(Alphabet.UNDIVIDED, new int[] { 0 }, new boolean[] { true });

	public static final Dfa NOTHING = of(Alphabet.UNDIVIDED, new int[0], new boolean[0]);

	private final Alphabet alphabet;

	private final int symbols;

	private final int[] targets;

	private final boolean[] accepting;

	private final int[] distances;

	private final int hash;

	/**
	 * Held softly, since it can be far larger than the automaton and no cache counts it.
	 */
	private volatile @Nullable SoftReference<AcceptedLengths> lengths;

	private Dfa(Alphabet alphabet, int[] targets, boolean[] accepting) {
		this.alphabet = alphabet;
		this.symbols = alphabet.size();
		this.targets = targets;
		this.accepting = accepting;
		this.distances = new Predecessors(targets, symbols).distancesTo(accepting);
		this.hash = (alphabet.hashCode() * 31 + Arrays.hashCode(targets)) * 31 + Arrays.hashCode(accepting);
	}

	static Dfa of(Alphabet alphabet, int[] targets, boolean[] accepting) {
		return INTERNED.intern(new Dfa(alphabet, targets, accepting));
	}

	public Alphabet alphabet() {
		return alphabet;
	}

	public int states() {
		return accepting.length;
	}

	public boolean isEmpty() {
		return accepting.length == 0;
	}

	public int start() {
		return isEmpty() ? DEAD : 0;
	}

	public int next(int state, int codePoint) {
		return targets[state * symbols + alphabet.symbolOf(codePoint)];
	}

	public int nextBySymbol(int state, int symbol) {
		return targets[state * symbols + symbol];
	}

	public boolean accepts(int state) {
		return accepting[state];
	}

	/** Whether every continuation from this state is accepted. */
	public boolean acceptsAnything(int state) {
		for (int symbol = 0; symbol < symbols; symbol++) {
			if (nextBySymbol(state, symbol) != state) {
				return false;
			}
		}
		return true;
	}

	public boolean acceptsAnything() {
		return !isEmpty() && acceptsAnything(0);
	}

	public boolean matches(String text) {
		int state = start();
		for (int i = 0; i < text.length() && state != DEAD; i = text.offsetByCodePoints(i, 1)) {
			state = next(state, text.codePointAt(i));
		}
		return state != DEAD && accepting[state];
	}

	/**
	 * The least length, from {@code atLeast} up, of a string accepted from this state, or
	 * {@link #NEVER}.
	 */
	public int shortest(int state, int atLeast) {
		return (atLeast <= distances[state]) ? distances[state] : lengths().shortest(state, atLeast);
	}

	/**
	 * Makes sure that {@link #shortest} can answer for any length.
	 * @throws BeyondReachException if the lengths are too irregular to tabulate
	 */
	public void tabulateLengths(WorkBudget budget) {
		try {
			budget.spend(lengths().cost());
		}
		catch (BeyondReachException ex) {
			budget.spend(AcceptedLengths.MAX_COST);
			throw ex;
		}
	}

	private AcceptedLengths lengths() {
		SoftReference<AcceptedLengths> kept = lengths;
		AcceptedLengths known = (kept == null) ? null : kept.get();
		if (known == null) {
			known = new AcceptedLengths(new Predecessors(targets, symbols), accepting);
			lengths = new SoftReference<>(known);
		}
		return known;
	}

	/** How many strings are accepted; {@link #NEVER} if that many or more. */
	public int countStrings() {
		int[] entering = new int[states()];
		Arrays.stream(targets).filter((target) -> target != DEAD).forEach((target) -> entering[target]++);
		if (isEmpty() || entering[0] > 0) {
			return isEmpty() ? 0 : NEVER;
		}
		long[] paths = new long[states()];
		paths[0] = 1;
		int[] queue = new int[states()];
		int size = 1;
		long strings = 0;
		for (int head = 0; head < size; head++) {
			int state = queue[head];
			strings += accepting[state] ? paths[state] : 0;
			for (int symbol = 0; symbol < symbols; symbol++) {
				int target = nextBySymbol(state, symbol);
				if (target != DEAD) {
					paths[target] = Math.min(NEVER, paths[target] + paths[state] * alphabet.membersOf(symbol));
					if (--entering[target] == 0) {
						queue[size++] = target;
					}
				}
			}
		}
		// This is Kahn's topological sort, so a state that was never queued lies on or
		// behind a cycle.
		return (size < states()) ? NEVER : (int) Math.min(NEVER, strings);
	}

	public long sizeInBytes() {
		return 700 + 4L * targets.length + 5L * states() + 8L * alphabet.intervals();
	}

	@Override
	public boolean equals(Object other) {
		return this == other || (other instanceof Dfa dfa && hash == dfa.hash && alphabet.equals(dfa.alphabet)
				&& Arrays.equals(targets, dfa.targets) && Arrays.equals(accepting, dfa.accepting));
	}

	@Override
	public int hashCode() {
		return hash;
	}

}
