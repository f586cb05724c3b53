package dev.formwork.automaton;

import java.util.Arrays;
import java.util.Collection;
import java.util.stream.IntStream;

import dev.formwork.support.Internal;

/**
 * An immutable set of code points, held as an inversion list: the ascending points at
 * which membership changes.
 */
@Internal
public final class CodePointSet {

	static final int END = Character.MAX_CODE_POINT + 1;

	public static final CodePointSet ALL = range(0, Character.MAX_CODE_POINT);

	private final int[] boundaries;

	private CodePointSet(int[] boundaries) {
		this.boundaries = boundaries;
	}

	static CodePointSet of(int codePoint) {
		return range(codePoint, codePoint);
	}

	public static CodePointSet range(int first, int last) {
		return new CodePointSet(new int[] { first, last + 1 });
	}

	/** From ascending, separate ranges, each given as its first and last character. */
	static CodePointSet ranges(String bounds) {
		return new CodePointSet(IntStream.range(0, bounds.length()).map((i) -> bounds.charAt(i) + i % 2).toArray());
	}

	public static CodePointSet union(Collection<CodePointSet> sets) {
		long[] ranges = sets.stream()
			.distinct()
			.flatMapToLong((set) -> IntStream.range(0, set.boundaries.length / 2)
				.mapToLong((i) -> (long) set.boundaries[2 * i] << 32 | set.boundaries[2 * i + 1]))
			.sorted()
			.toArray();
		int[] boundaries = new int[2 * ranges.length];
		int size = 0;
		for (long range : ranges) {
			int start = (int) (range >> 32);
			if (size > 0 && start <= boundaries[size - 1]) {
				boundaries[size - 1] = Math.max(boundaries[size - 1], (int) range);
			}
			else {
				boundaries[size++] = start;
				boundaries[size++] = (int) range;
			}
		}
		return new CodePointSet(Arrays.copyOf(boundaries, size));
	}

	public CodePointSet complement() {
		boolean fromStart = boundaries.length > 0 && boundaries[0] == 0;
		boolean toEnd = boundaries.length > 0 && boundaries[boundaries.length - 1] == END;
		IntStream inner = Arrays.stream(boundaries, fromStart ? 1 : 0, boundaries.length - (toEnd ? 1 : 0));
		return new CodePointSet(IntStream
			.concat(IntStream.concat(fromStart ? IntStream.empty() : IntStream.of(0), inner),
					toEnd ? IntStream.empty() : IntStream.of(END))
			.toArray());
	}

	boolean contains(int codePoint) {
		int found = Arrays.binarySearch(boundaries, codePoint);
		return ((found >= 0) ? found + 1 : -found - 1) % 2 == 1;
	}

	/** The only member, or -1 if there are more or none. */
	int single() {
		return (boundaries.length == 2 && boundaries[1] == boundaries[0] + 1) ? boundaries[0] : -1;
	}

	/**
	 * Each range's first member, then the first code point past it. Not to be changed.
	 */
	int[] boundaries() {
		return boundaries;
	}

	@Override
	public boolean equals(Object other) {
		return other instanceof CodePointSet set && Arrays.equals(boundaries, set.boundaries);
	}

	@Override
	public int hashCode() {
		return Arrays.hashCode(boundaries);
	}

}
