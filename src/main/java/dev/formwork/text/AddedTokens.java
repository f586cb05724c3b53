package dev.formwork.text;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * The tokens that are found by their spelling before the rest of a text is tokenized.
 * Finding them here, and not in the native library, lets the caller decide for each
 * occurrence whether it counts.
 */
final class AddedTokens {

	private final Map<String, AddedToken> bySpelling = new HashMap<>();

	private final Map<Integer, String> markers = new HashMap<>();

	private final TrieNode trie = new TrieNode();

	AddedTokens(Collection<AddedToken> tokens) {
		for (AddedToken token : tokens) {
			this.bySpelling.put(token.spelling(), token);
			if (token.marker()) {
				this.markers.put(token.id(), token.spelling());
			}
			TrieNode node = this.trie;
			for (int i = 0; i < token.spelling().length(); i++) {
				node = node.next.computeIfAbsent(token.spelling().charAt(i), (_) -> new TrieNode());
			}
			node.token = token;
		}
	}

	@Nullable AddedToken spelled(String spelling) {
		return this.bySpelling.get(spelling);
	}

	/** The spelling of a marker, or null for any other token. */
	@Nullable String marker(int id) {
		return this.markers.get(id);
	}

	/** The longest token that is spelled at this offset and that counts there. */
	@Nullable AddedToken longestAt(String text, int offset, Predicate<AddedToken> counts) {
		AddedToken longest = null;
		TrieNode node = this.trie;
		for (int i = offset; i < text.length() && (node = node.next.get(text.charAt(i))) != null; i++) {
			if (node.token != null && counts.test(node.token)) {
				longest = node.token;
			}
		}
		return longest;
	}

	/**
	 * One added token.
	 *
	 * @param special whether it has no bytes, and so never appears in an answer
	 * @param marker whether it gives a prompt its structure, so that only a template may
	 * write it
	 * @param stripsLeft whether it swallows the whitespace before it
	 * @param stripsRight whether it swallows the whitespace after it
	 */
	record AddedToken(int id, String spelling, boolean special, boolean marker, boolean stripsLeft,
			boolean stripsRight) {
	}

	private static final class TrieNode {

		private final Map<Character, TrieNode> next = new HashMap<>(2);

		private @Nullable AddedToken token;

	}

}
