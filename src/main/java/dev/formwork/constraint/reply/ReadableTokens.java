package dev.formwork.constraint.reply;

import java.util.function.IntPredicate;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tokens that a {@link Phase} reads, by walking the vocabulary's trie with it.
 * That is quick only where it reads few.
 */
final class ReadableTokens {

	private ReadableTokens() {
	}

	static void addAll(Lexicon lexicon, Phase phase, AllowedTokens allowed) {
		for (int token : lexicon.markerAndEndTokens()) {
			if (phase.copy().read(lexicon.symbols(token)[0], Output.NOWHERE) != null) {
				allowed.add(token);
			}
		}
		visit(lexicon, lexicon.nodeAt(Bytes.NONE), phase, (token) -> {
			allowed.add(token);
			return false;
		});
	}

	/** Whether a token starts with {@code prefix} and goes on as the phase allows. */
	static boolean anyExtends(Lexicon lexicon, byte[] prefix, Phase phase) {
		return visit(lexicon, lexicon.nodeAt(prefix), phase, (token) -> true);
	}

	/**
	 * Visits the tokens below a node whose rest the phase reads, until the visitor
	 * returns true.
	 */
	private static boolean visit(Lexicon lexicon, @Nullable TokenNode node, Phase phase, IntPredicate visitor) {
		if (node == null) {
			return false;
		}
		TokenNode.Edges edges = node.edges();
		for (int edge = 0; edge < edges.labels.length && !Lexicon.isMarker(edges.labels[edge]); edge++) {
			Phase next = phase.copy().read((byte) edges.labels[edge], Output.NOWHERE);
			if (next == null) {
				continue;
			}
			TokenNode child = edges.children[edge];
			for (int i = child.from; i < child.ownEnd; i++) {
				if (lexicon.text().contains(child.ids[i]) && visitor.test(child.ids[i])) {
					return true;
				}
			}
			if (visit(lexicon, child, next, visitor)) {
				return true;
			}
		}
		return false;
	}

}
