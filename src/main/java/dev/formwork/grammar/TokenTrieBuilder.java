package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.text.Vocabulary;

/** Builds the trie of a vocabulary's text tokens. */
final class TokenTrieBuilder {

	private final Vocabulary vocabulary;

	/** In the order of their bytes, so that every subtree is a range. */
	private final int[] ids;

	/** By place in {@code ids}: the offset just past the last byte that breaks UTF-8. */
	private final int[] cleanFrom;

	private TokenTrieBuilder(Vocabulary vocabulary) {
		this.vocabulary = vocabulary;
		this.ids = IntStream.range(0, vocabulary.size())
			.filter(vocabulary::isText)
			.boxed()
			.sorted(Comparator.comparing(vocabulary::bytes, Arrays::compareUnsigned))
			.mapToInt(Integer::intValue)
			.toArray();
		this.cleanFrom = Arrays.stream(ids).map((id) -> cleanFrom(vocabulary.bytes(id))).toArray();
	}

	static TokenNode build(Vocabulary vocabulary) {
		TokenTrieBuilder builder = new TokenTrieBuilder(vocabulary);
		return builder.node(0, 0, builder.ids.length, 0);
	}

	/**
	 * The least offset from which the bytes are UTF-8, a last character cut short or not.
	 */
	private static int cleanFrom(byte[] bytes) {
		int clean = 0;
		int partial = JsonChars.READY;
		for (int i = 0; i < bytes.length; i++) {
			int result = (bytes[i] >= 0 && partial == JsonChars.READY) ? 'a' : JsonChars.step(partial, bytes[i] & 0xFF);
			clean = (result == JsonChars.ERROR) ? i + 1 : clean;
			partial = (result == JsonChars.ERROR || JsonChars.isCodePoint(result)) ? JsonChars.READY : result;
		}
		return clean;
	}

	private TokenNode node(int label, int from, int to, int depth) {
		int ownEnd = from;
		while (ownEnd < to && vocabulary.bytes(ids[ownEnd]).length == depth) {
			ownEnd++;
		}
		StringBuilder labels = new StringBuilder();
		List<TokenNode> children = new ArrayList<>();
		for (int start = ownEnd, end = ownEnd; start < to; start = end) {
			int b = vocabulary.bytes(ids[start])[depth] & 0xFF;
			while (end < to && (vocabulary.bytes(ids[end])[depth] & 0xFF) == b) {
				end++;
			}
			labels.append((char) b);
			children.add(node(b, start, end, depth + 1));
		}
		boolean wellFormed = (label & 0xC0) != 0x80;
		for (int i = from; i < to; i++) {
			wellFormed &= cleanFrom[i] < depth;
		}
		return new TokenNode(label, ids, from, ownEnd,
				children.isEmpty() ? TokenNode.Edges.NONE
						: new TokenNode.Edges(labels.toString().toCharArray(), children.toArray(new TokenNode[0])),
				wellFormed);
	}

}
