package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/**
 * The texts that an object's next free key may not have: its names, and the free keys so
 * far. Most keys that a mask tries are never followed by another, so a key joins the trie
 * only when the trie is asked for.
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
