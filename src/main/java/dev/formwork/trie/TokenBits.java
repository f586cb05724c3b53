package dev.formwork.trie;

import dev.formwork.support.Internal;

/**
 * The bit set behind every mask: an array in which bit {@code i % 64} of word
 * {@code i / 64} is token i. The array is passed bare, so that a matcher writes straight
 * into the mask that the sampler reads.
 */
@Internal
public final class TokenBits {

	private TokenBits() {
	}

	/** The length of a mask for so many tokens. */
	public static int wordsFor(int tokens) {
		return Math.ceilDiv(tokens, Long.SIZE);
	}

	/** False for a token beyond the end of the mask. */
	public static boolean contains(long[] words, int token) {
		return (token >>> 6) < words.length && (words[token >>> 6] & (1L << token)) != 0;
	}

	public static void add(long[] words, int token) {
		words[token >>> 6] |= 1L << token;
	}

	public static void remove(long[] words, int token) {
		words[token >>> 6] &= ~(1L << token);
	}

	/** Adds the tokens of another mask, which may be shorter. */
	public static void addAll(long[] words, long[] other) {
		for (int i = 0; i < other.length; i++) {
			words[i] |= other[i];
		}
	}

	/** Removes the tokens that another mask, at least as long, does not have. */
	public static void retainAll(long[] words, long[] other) {
		for (int i = 0; i < words.length; i++) {
			words[i] &= other[i];
		}
	}

	public static int count(long[] words) {
		int count = 0;
		for (long word : words) {
			count += Long.bitCount(word);
		}
		return count;
	}

	/** Writes the ids in ascending order, and returns how many there are. */
	public static int copyTo(long[] words, int[] tokens) {
		int size = 0;
		for (int i = 0; i < words.length; i++) {
			long word = words[i];
			if (word == -1L) {
				// Inside a string nearly every word is full, and this loop is vectorised.
				for (int bit = 0; bit < Long.SIZE; bit++) {
					tokens[size + bit] = (i << 6) + bit;
				}
				size += Long.SIZE;
				continue;
			}
			for (; word != 0; word &= word - 1) {
				tokens[size++] = (i << 6) + Long.numberOfTrailingZeros(word);
			}
		}
		return size;
	}

}
