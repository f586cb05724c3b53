package dev.formwork.automaton;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Divides the code points into <em>symbols</em>: the equivalence classes that an
 * automaton does not tell apart, also known as minterms. {@code [a-z]+\d} has three:
 * letters, digits and the rest. A transition table then needs a column for each symbol,
 * and not for each character.
 * <p>
 * A symbol consists of intervals, and symbols are numbered by their first member.
 * Surrogates are not characters; they lie in the interval of U+D7FF and never start one.
 */
public final class Alphabet {

	static final Alphabet UNDIVIDED = new Alphabet(new int[] { 0 }, new int[] { 0 });

	private static final int ASCII = 128;

	private final int[] starts;

	private final int[] symbols;

	private final int[] asciiSymbols = new int[ASCII];

	private final int[] firstMembers;

	private final int[] memberCounts;

	private Alphabet(int[] starts, int[] symbols) {
		this.starts = starts;
		this.symbols = symbols;
		this.firstMembers = new int[Arrays.stream(symbols).max().orElseThrow() + 1];
		this.memberCounts = new int[firstMembers.length];
		memberCounts[symbols[intervalOf(Character.MIN_SURROGATE)]] = Character.MIN_SURROGATE - Character.MAX_SURROGATE
				- 1;
		for (int i = starts.length - 1; i >= 0; i--) {
			memberCounts[symbols[i]] += last(i) - starts[i] + 1;
			firstMembers[symbols[i]] = starts[i];
			Arrays.fill(asciiSymbols, Math.min(starts[i], ASCII), Math.min(last(i) + 1, ASCII), symbols[i]);
		}
	}

	/**
	 * The coarsest alphabet in which each of the sets, and each symbol of the other
	 * alphabets, is a union of symbols.
	 */
	static Alphabet dividing(List<CodePointSet> sets, List<Alphabet> others, WorkBudget budget) {
		int[] starts = IntStream
			.concat(IntStream.concat(IntStream.of(0),
					sets.stream().flatMapToInt((set) -> Arrays.stream(set.boundaries()))),
					others.stream().flatMapToInt((other) -> Arrays.stream(other.starts)))
			.filter((start) -> start < CodePointSet.END)
			.map((start) -> isSurrogate(start) ? Character.MAX_SURROGATE + 1 : start)
			.sorted()
			.distinct()
			.toArray();
		List<IntUnaryOperator> tests = new ArrayList<>();
		sets.forEach((set) -> tests.add((c) -> set.contains(c) ? 1 : 0));
		others.forEach((other) -> tests.add(other::symbolOf));
		budget.spend(2L * starts.length * tests.size());
		int[] symbols = new int[starts.length];
		for (IntUnaryOperator test : tests) {
			Map<Long, Integer> numbers = new HashMap<>();
			for (int i = 0; i < starts.length; i++) {
				long pair = (long) symbols[i] * CodePointSet.END + test.applyAsInt(starts[i]);
				symbols[i] = numbers.computeIfAbsent(pair, (_) -> numbers.size());
			}
		}
		return new Alphabet(starts, symbols);
	}

	/** This alphabet with its symbols renumbered, some of them to the same number. */
	Alphabet merged(int[] renumbering) {
		int[] kept = IntStream.range(0, starts.length)
			.filter((i) -> i == 0 || renumbering[symbols[i]] != renumbering[symbols[i - 1]])
			.toArray();
		return new Alphabet(Arrays.stream(kept).map((i) -> starts[i]).toArray(),
				Arrays.stream(kept).map((i) -> renumbering[symbols[i]]).toArray());
	}

	public static boolean isSurrogate(int codePoint) {
		return codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
	}

	public int size() {
		return firstMembers.length;
	}

	public int symbolOf(int codePoint) {
		return (codePoint < ASCII) ? asciiSymbols[codePoint] : symbols[intervalOf(codePoint)];
	}

	int membersOf(int symbol) {
		return memberCounts[symbol];
	}

	int firstMember(int symbol) {
		return firstMembers[symbol];
	}

	public int intervalOf(int codePoint) {
		int found = Arrays.binarySearch(starts, codePoint);
		return (found >= 0) ? found : -found - 2;
	}

	public int intervals() {
		return starts.length;
	}

	public int first(int interval) {
		return starts[interval];
	}

	public int last(int interval) {
		return ((interval + 1 < starts.length) ? starts[interval + 1] : CodePointSet.END) - 1;
	}

	public int symbolAt(int interval) {
		return symbols[interval];
	}

	@Override
	public boolean equals(Object other) {
		return other instanceof Alphabet alphabet && Arrays.equals(starts, alphabet.starts)
				&& Arrays.equals(symbols, alphabet.symbols);
	}

	@Override
	public int hashCode() {
		return 31 * Arrays.hashCode(starts) + Arrays.hashCode(symbols);
	}

}
