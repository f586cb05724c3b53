package dev.formwork.grammar;

import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * What nearly every mask asks about a node of the token trie. It is the same for all
 * schemas, so it is attached to the node, which saves a look-up in {@link TokenIndex}.
 * Threads may race to set a field, and then set equivalent values.
 */
final class NodeCache {

	private @Nullable WhitespaceTokens whitespace;

	/** For a string with no pattern and no limit on its length. */
	@Nullable StringTokens freeText;

	/** For a node just after a key: the tokens that go on to open the next key. */
	@Nullable TokenSet reachingNextKey;

	private NodeCache() {
	}

	static NodeCache of(TokenNode node) {
		if (node.attachment instanceof NodeCache known) {
			return known;
		}
		NodeCache cache = new NodeCache();
		node.attachment = cache;
		return cache;
	}

	static WhitespaceTokens whitespace(TokenNode node) {
		NodeCache cache = of(node);
		WhitespaceTokens tokens = cache.whitespace;
		if (tokens == null) {
			tokens = new WhitespaceTokens(node);
			cache.whitespace = tokens;
		}
		return tokens;
	}

}
