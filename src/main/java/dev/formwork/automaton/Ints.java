package dev.formwork.automaton;

import java.util.Arrays;

/** An array of ints, never changed, that compares by content and so can key a map. */
@SuppressWarnings("ArrayRecordComponent")
public record Ints(int... values) implements Comparable<Ints> {

	/** The values of two ascending arrays, ascending and each once. */
	public Ints union(Ints other) {
		int[] merged = new int[values.length + other.values.length];
		int size = 0;
		int i = 0;
		int j = 0;
		while (i < values.length || j < other.values.length) {
			int left = (i < values.length) ? values[i] : Integer.MAX_VALUE;
			int right = (j < other.values.length) ? other.values[j] : Integer.MAX_VALUE;
			merged[size++] = Math.min(left, right);
			i += (left <= right) ? 1 : 0;
			j += (right <= left) ? 1 : 0;
		}
		return new Ints((size == merged.length) ? merged : Arrays.copyOf(merged, size));
	}

	/** An order keeps a map quick when many keys share a hash. */
	@Override
	public int compareTo(Ints other) {
		return Arrays.compare(values, other.values);
	}

	@Override
	public boolean equals(Object other) {
		return other instanceof Ints ints && Arrays.equals(values, ints.values);
	}

	@Override
	public int hashCode() {
		return Arrays.hashCode(values);
	}

	@Override
	public String toString() {
		return Arrays.toString(values);
	}

}
