package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.grammar.NumberRule.ViablePrefix;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * The tokens below a trie node, divided by whether they stay inside a number.
 *
 * @param inside the tokens that continue the number to their last byte
 * @param exits the remainders of those that continue it and then end it, merged; null if
 * there are none
 */
record NumberTokens(TokenSet inside, @Nullable TokenNode exits) {

	/** As the bits of {@link TokenNode#lowBytes}. */
	private static final long DIGITS = 0x3FFL << '0';

	static NumberTokens of(TokenNode node, ViablePrefix prefix) {
		TokenSet.Builder inside = new TokenSet.Builder();
		List<TokenNode> exits = new ArrayList<>();
		walk(node, prefix, inside, exits);
		return new NumberTokens(inside.build(),
				exits.isEmpty() ? null : TokenNode.merge(exits, NumberState::endsNumber, false));
	}

	private static void walk(TokenNode node, ViablePrefix prefix, TokenSet.Builder inside, List<TokenNode> exits) {
		TokenNode.Edges edges = node.edges();
		for (int i = 0; i < edges.labels.length && edges.labels[i] <= 'e'; i++) {
			ViablePrefix next = prefix.next(edges.labels[i]);
			if (next != null) {
				TokenNode child = edges.children[i];
				boolean onlyDigits = !child.isLeaf() && (child.lowBytes & ~DIGITS) == 0 && child.highBytes == 0
						&& child.leadBytes == 0;
				if (onlyDigits && next.takesAnyDigits(child.height - 1)) {
					child.addAllTo(inside);
					continue;
				}
				inside.addOwn(child);
				if (onlyDigits && next.takesNoDigit()) {
					continue;
				}
				if (hasDelimiter(child) && next.canEnd()) {
					exits.add(child);
				}
				walk(child, next, inside, exits);
			}
		}
	}

	private static boolean hasDelimiter(TokenNode node) {
		for (char label : node.edges().labels) {
			if (NumberState.endsNumber(label)) {
				return true;
			}
		}
		return false;
	}

}
