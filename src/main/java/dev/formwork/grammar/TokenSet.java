package dev.formwork.grammar;

import java.util.Arrays;

/**
 * An immutable part of a mask: a list of ids while that is quicker to apply, else bits.
 */
final class TokenSet {

	/** Setting this many bits takes about as long as OR-ing a whole mask. */
	private static final int MAX_LISTED = 256;

	private static final int[] NO_IDS = {};

	private static final long[] NO_WORDS = {};

	/** Empty unless the set is a list. */
	final int[] ids;

	private final long[] words;

	private TokenSet(int[] ids, long[] words) {
		this.ids = ids;
		this.words = words;
	}

	static TokenSet listing(int[] ids) {
		return new TokenSet(ids, NO_WORDS);
	}

	void addTo(long[] mask) {
		for (int id : ids) {
			mask[id >>> 6] |= 1L << id;
		}
		for (int i = 0; i < words.length; i++) {
			mask[i] |= words[i];
		}
	}

	/** Adds the members that are also in {@code filter}. */
	void addTo(long[] mask, long[] filter) {
		for (int id : ids) {
			mask[id >>> 6] |= filter[id >>> 6] & (1L << id);
		}
		for (int i = 0; i < words.length; i++) {
			mask[i] |= words[i] & filter[i];
		}
	}

	int sizeInBytes() {
		return 60 + 4 * ids.length + 8 * words.length;
	}

	static final class Builder {

		private final int[] ids = new int[MAX_LISTED];

		private int listed;

		private long[] words = NO_WORDS;

		private int usedWords;

		void add(int id) {
			if (listed == MAX_LISTED) {
				flush();
			}
			ids[listed++] = id;
		}

		void add(int[] more, int from, int to) {
			for (int i = from; i < to; i++) {
				add(more[i]);
			}
		}

		void addOwn(TokenNode node) {
			add(node.ids, node.from, node.ownEnd);
		}

		void add(TokenSet set) {
			add(set.ids, 0, set.ids.length);
			reserve(set.words.length);
			for (int i = 0; i < set.words.length; i++) {
				words[i] |= set.words[i];
			}
		}

		private void flush() {
			int greatest = 0;
			for (int i = 0; i < listed; i++) {
				greatest = Math.max(greatest, ids[i]);
			}
			reserve((greatest >>> 6) + 1);
			for (int i = 0; i < listed; i++) {
				words[ids[i] >>> 6] |= 1L << ids[i];
			}
			listed = 0;
		}

		private void reserve(int count) {
			usedWords = Math.max(usedWords, count);
			if (count > words.length) {
				words = Arrays.copyOf(words, count + count / 8);
			}
		}

		TokenSet build() {
			if (usedWords == 0) {
				return listing(Arrays.copyOf(ids, listed));
			}
			flush();
			return new TokenSet(NO_IDS, Arrays.copyOf(words, usedWords));
		}

	}

}
