package dev.formwork.span;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Sorts the suffixes of a text in linear time, by induced sorting (SA-IS; Nong, Zhang and
 * Chan, 2009).
 * <p>
 * A suffix is <em>small</em> if it sorts before the next one, and a <em>valley</em> if it
 * is small and the one before it is not. Once the valleys are in order, two passes put
 * all the other suffixes in place. The same passes sort the stretches from one valley to
 * the next. Replacing each stretch by its rank gives a text of at most half the length,
 * whose suffixes are in the order of the valleys.
 */
final class SuffixArray {

	private static final int EMPTY = -1;

	private final int[] text;

	private final boolean[] small;

	/** Where the suffixes that begin with each symbol start, and then their number. */
	private final int[] buckets;

	private SuffixArray(int[] text) {
		this.text = text;
		this.small = new boolean[text.length];
		small[text.length - 1] = true;
		for (int i = text.length - 2; i >= 0; i--) {
			small[i] = text[i] < text[i + 1] || (text[i] == text[i + 1] && small[i + 1]);
		}
		this.buckets = new int[Arrays.stream(text).max().orElseThrow() + 2];
		for (int symbol : text) {
			buckets[symbol + 1]++;
		}
		for (int i = 1; i < buckets.length; i++) {
			buckets[i] += buckets[i - 1];
		}
	}

	/**
	 * The offsets of the suffixes, in their order.
	 * @param text ends in a 0, and has only positive symbols before it
	 */
	static int[] of(int[] text) {
		return (text.length == 1) ? new int[] { 0 } : new SuffixArray(text).sort();
	}

	private int[] sort() {
		int[] valleys = IntStream.range(1, text.length).filter(this::isValley).toArray();
		// Valleys are never neighbours, so half an offset identifies one.
		int[] ranks = new int[text.length / 2 + 1];
		int previous = text.length - 1;
		for (int suffix : induce(valleys)) {
			if (isValley(suffix) && suffix != previous) {
				ranks[suffix / 2] = ranks[previous / 2] + (haveSameStretch(previous, suffix) ? 0 : 1);
				previous = suffix;
			}
		}
		int[] reduced = Arrays.stream(valleys).map((valley) -> ranks[valley / 2]).toArray();
		return induce(Arrays.stream(of(reduced)).map((i) -> valleys[i]).toArray());
	}

	private boolean isValley(int suffix) {
		return suffix > 0 && small[suffix] && !small[suffix - 1];
	}

	private boolean haveSameStretch(int a, int b) {
		for (int i = 0; text[a + i] == text[b + i] && small[a + i] == small[b + i]; i++) {
			if (i > 0 && isValley(a + i)) {
				return true;
			}
		}
		return false;
	}

	private int[] induce(int[] valleys) {
		int[] sorted = new int[text.length];
		Arrays.fill(sorted, EMPTY);
		int[] ends = Arrays.copyOfRange(buckets, 1, buckets.length);
		for (int i = valleys.length - 1; i >= 0; i--) {
			sorted[--ends[text[valleys[i]]]] = valleys[i];
		}
		int[] starts = buckets.clone();
		for (int i = 0; i < sorted.length; i++) {
			int before = sorted[i] - 1;
			if (before >= 0 && !small[before]) {
				sorted[starts[text[before]]++] = before;
			}
		}
		ends = Arrays.copyOfRange(buckets, 1, buckets.length);
		for (int i = sorted.length - 1; i >= 0; i--) {
			int before = sorted[i] - 1;
			if (before >= 0 && small[before]) {
				sorted[--ends[text[before]]] = before;
			}
		}
		return sorted;
	}

}
