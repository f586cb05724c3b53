package dev.formwork.trie;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;

import dev.formwork.trie.TokenNode.Edges;

/**
 * The nodes that a merged node stands for. Their children are merged one level at a time,
 * when a walk first asks for them.
 *
 * @param nextByte the labels to keep on the first level
 */
record NodeUnion(List<TokenNode> sources, IntPredicate nextByte) {

	Edges edges() {
		SortedMap<Character, List<TokenNode>> byLabel = new TreeMap<>();
		for (TokenNode source : sources) {
			Edges edges = source.edges();
			for (int i = 0; i < edges.labels.length; i++) {
				if (nextByte.test(edges.labels[i])) {
					byLabel.computeIfAbsent(edges.labels[i], (_) -> new ArrayList<>()).add(edges.children[i]);
				}
			}
		}
		Edges merged = new Edges(new char[byLabel.size()], new TokenNode[byLabel.size()]);
		int i = 0;
		for (var group : byLabel.entrySet()) {
			merged.labels[i] = group.getKey();
			merged.children[i++] = (group.getValue().size() == 1) ? group.getValue().getFirst()
					: TokenNode.merge(group.getValue(), (_) -> true, true);
		}
		return merged;
	}

}
