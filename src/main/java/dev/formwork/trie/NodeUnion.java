package dev.formwork.trie;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;

import dev.formwork.trie.TokenNode.Edges;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that a merged node stands for. Their children are merged one level at a time,
 * when a walk first asks for them.
 *
 * @param nextByte the labels to keep on the first level
 */
record NodeUnion(List<TokenNode> sources, IntPredicate nextByte) {

	static final NodeUnion NONE = new NodeUnion(List.of(), (_) -> false);

	Edges edges() {
		List<@Nullable List<TokenNode>> byLabel = new ArrayList<>(Collections.nCopies(0x100, null));
		int count = 0;
		for (TokenNode source : sources) {
			Edges edges = source.edges();
			for (int i = 0; i < edges.labels.length; i++) {
				List<TokenNode> group = byLabel.get(edges.labels[i]);
				if (group == null && nextByte.test(edges.labels[i])) {
					group = new ArrayList<>(2);
					byLabel.set(edges.labels[i], group);
					count++;
				}
				if (group != null) {
					group.add(edges.children[i]);
				}
			}
		}
		Edges merged = new Edges(new char[count], new TokenNode[count]);
		for (int label = 0, i = 0; i < count; label++) {
			List<TokenNode> group = byLabel.get(label);
			if (group != null) {
				merged.labels[i] = (char) label;
				merged.children[i++] = (group.size() == 1) ? group.getFirst()
						: TokenNode.merge(group, (_) -> true, true);
			}
		}
		return merged;
	}

}
