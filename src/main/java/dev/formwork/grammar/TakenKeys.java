package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/**
 * The texts that an object's next undeclared key may not have: the rule's names, and the
 * undeclared keys so far. Most keys that a mask tries are never followed by another, so a
 * key is added to the trie only when the trie is asked for.
 */
final class TakenKeys {

	private final WordTrie earlier;

	private final @Nullable String latest;

	private @Nullable WordTrie all;

	TakenKeys(WordTrie names) {
		this(names, null);
	}

	private TakenKeys(WordTrie earlier, @Nullable String latest) {
		this.earlier = earlier;
		this.latest = latest;
	}

	TakenKeys with(String key) {
		return new TakenKeys(trie(), key);
	}

	WordTrie trie() {
		WordTrie trie = all;
		if (trie == null) {
			trie = (latest == null) ? earlier : earlier.with(latest);
			all = trie;
		}
		return trie;
	}

}
