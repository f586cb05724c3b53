package dev.formwork.cfg;

import java.util.function.IntPredicate;

import dev.formwork.grammar.TokenIndex;
import dev.formwork.trie.TokenNode;

/** How a character is spelled in UTF-8, and bytes in tokens. */
final class Spelling {

	private Spelling() {
	}

	static int length(int point) {
		return (point < 0x80) ? 1 : (point < 0x800) ? 2 : (point < 0x10000) ? 3 : 4;
	}

	static int firstByte(int point) {
		int length = length(point);
		return (length == 1) ? point : (0xFF00 >> length & 0xFF) | (point >> (6 * (length - 1)));
	}

	/**
	 * Every vocabulary has the bytes that go on with a character, but some lack one that
	 * begins it.
	 */
	static boolean hasToken(int point, TokenIndex index) {
		TokenNode node = index.trie().child(firstByte(point));
		return node != null && node.hasOwnTokens();
	}

	/**
	 * The longest token with which the bytes go on from {@code start}, or -1. Of equal
	 * tokens the last is taken, since byte fallbacks have the low ids.
	 */
	static int longestToken(byte[] bytes, int start, TokenIndex index, IntPredicate usable) {
		int longest = -1;
		TokenNode node = index.trie();
		for (int at = start; at < bytes.length && (node = node.child(bytes[at] & 0xFF)) != null; at++) {
			for (int i = node.from; i < node.ownEnd; i++) {
				longest = usable.test(node.ids[i]) ? node.ids[i] : longest;
			}
		}
		return longest;
	}

}
