package dev.formwork.trie;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Builds a trie by sorting the tokens, after which every subtree is a range of them. */
final class TokenTrieBuilder {

	/** In the order of their bytes, and of their ids where the bytes are equal. */
	private final int[] ids;

	/** By place in {@code ids}: the token's bytes. */
	private final byte[][] spellings;

	/** By place in {@code ids}: where its {@link Utf8Suffix} starts. */
	private final int[] wellFormedFrom;

	private TokenTrieBuilder(int size, IntFunction<byte[]> spelling) {
		this.ids = IntStream.range(0, size)
			.filter((token) -> spelling.apply(token).length > 0)
			.boxed()
			.sorted(Comparator.comparing(spelling::apply, Arrays::compareUnsigned))
			.mapToInt(Integer::intValue)
			.toArray();
		this.spellings = Arrays.stream(ids).mapToObj(spelling).toArray(byte[][]::new);
		this.wellFormedFrom = Arrays.stream(spellings).mapToInt(Utf8Suffix::start).toArray();
	}

	static TokenNode build(int size, IntFunction<byte[]> spelling) {
		TokenTrieBuilder builder = new TokenTrieBuilder(size, spelling);
		return builder.node(0, 0, builder.ids.length, 0);
	}

	private TokenNode node(int label, int from, int to, int depth) {
		int ownEnd = from;
		while (ownEnd < to && spellings[ownEnd].length == depth) {
			ownEnd++;
		}
		StringBuilder labels = new StringBuilder();
		List<TokenNode> children = new ArrayList<>();
		for (int start = ownEnd, end = ownEnd; start < to; start = end) {
			int b = spellings[start][depth] & 0xFF;
			while (end < to && (spellings[end][depth] & 0xFF) == b) {
				end++;
			}
			labels.append((char) b);
			children.add(node(b, start, end, depth + 1));
		}
		boolean wellFormed = (label & 0xC0) != 0x80;
		for (int i = from; i < to; i++) {
			wellFormed &= wellFormedFrom[i] < depth;
		}
		return new TokenNode(label, ids, from, ownEnd,
				children.isEmpty() ? TokenNode.Edges.NONE
						: new TokenNode.Edges(labels.toString().toCharArray(), children.toArray(new TokenNode[0])),
				wellFormed);
	}

}
