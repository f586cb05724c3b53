package dev.formwork.trie;

import java.util.Arrays;

import dev.formwork.support.Internal;

/**
 * An immutable set of tokens, to be ORed into masks. A small set is a list of ids, which
 * is quicker to apply, and a large one is {@link TokenBits bits}.
 */
@Internal
public final class TokenSet {

	/** Setting this many bits takes about as long as OR-ing a whole mask. */
	private static final int MAX_LISTED = 256;

	private static final int[] NO_IDS = {};

	private static final long[] NO_WORDS = {};

	/** Empty unless the set is a list. */
	public final int[] ids;

	private final long[] words;

	private TokenSet(int[] ids, long[] words) {
		this.ids = ids;
		this.words = words;
	}

	public static TokenSet listing(int[] ids) {
		return new TokenSet(ids, NO_WORDS);
	}

	/** The members of a mask, which must not change afterwards. */
	public static TokenSet of(long[] mask) {
		return new TokenSet(NO_IDS, mask);
	}

	public void addTo(long[] mask) {
		for (int id : ids) {
			TokenBits.add(mask, id);
		}
		TokenBits.addAll(mask, words);
	}

	/** Adds the members that are also in {@code filter}. */
	public void addTo(long[] mask, long[] filter) {
		for (int id : ids) {
			mask[id >>> 6] |= filter[id >>> 6] & (1L << id);
		}
		for (int i = 0; i < words.length; i++) {
			mask[i] |= words[i] & filter[i];
		}
	}

	public int sizeInBytes() {
		return 60 + 4 * ids.length + 8 * words.length;
	}

	public static final class Builder {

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

		public void addOwn(TokenNode node) {
			add(node.ids, node.from, node.ownEnd);
		}

		void add(TokenSet set) {
			add(set.ids, 0, set.ids.length);
			reserve(set.words.length);
			TokenBits.addAll(words, set.words);
		}

		private void flush() {
			int greatest = 0;
			for (int i = 0; i < listed; i++) {
				greatest = Math.max(greatest, ids[i]);
			}
			reserve(TokenBits.wordsFor(greatest + 1));
			for (int i = 0; i < listed; i++) {
				TokenBits.add(words, ids[i]);
			}
			listed = 0;
		}

		private void reserve(int count) {
			usedWords = Math.max(usedWords, count);
			if (count > words.length) {
				words = Arrays.copyOf(words, count + count / 8);
			}
		}

		public TokenSet build() {
			if (usedWords == 0) {
				return listing(Arrays.copyOf(ids, listed));
			}
			flush();
			return new TokenSet(NO_IDS, Arrays.copyOf(words, usedWords));
		}

	}

}
