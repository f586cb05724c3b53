package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * The tokens below a trie node, divided by whether they are only whitespace. Those that
 * go on are merged where their whitespace ends, so that a quote is tried once, however
 * far it is indented. One instance serves any cap on the length of the run.
 */
final class WhitespaceTokens {

	private static final String LEXEME_STARTS = "{}[],:\"-0123456789tfn";

	/** The nodes that each number of whitespace bytes leads to, from none up. */
	private final List<List<TokenNode>> byRun = new ArrayList<>();

	private final @Nullable TokenSet[] whitespaceOnly;

	private final @Nullable TokenNode[] afterRun;

	WhitespaceTokens(TokenNode node) {
		int longestFollowed = 0;
		for (List<TokenNode> level = List.of(node); !level.isEmpty();) {
			List<TokenNode> next = new ArrayList<>();
			for (TokenNode reached : level) {
				TokenNode.Edges edges = reached.edges();
				for (int i = 0; i < edges.labels.length; i++) {
					if (Bytes.isWhitespace(edges.labels[i])) {
						next.add(edges.children[i]);
					}
					else if (startsLexeme(edges.labels[i])) {
						longestFollowed = byRun.size();
					}
				}
			}
			byRun.add(level);
			level = next;
		}
		this.whitespaceOnly = new TokenSet[byRun.size()];
		this.afterRun = new TokenNode[longestFollowed + 1];
	}

	private static boolean startsLexeme(int b) {
		return LEXEME_STARTS.indexOf(b) >= 0;
	}

	/** The tokens whose remaining bytes are all whitespace, and at most {@code room}. */
	TokenSet whitespaceOnly(int room) {
		int run = Math.min(room, whitespaceOnly.length - 1);
		TokenSet tokens = whitespaceOnly[run];
		if (tokens == null) {
			TokenSet.Builder builder = new TokenSet.Builder();
			byRun.subList(1, run + 1).forEach((level) -> level.forEach(builder::addOwn));
			tokens = builder.build();
			whitespaceOnly[run] = tokens;
		}
		return tokens;
	}

	/**
	 * The remainders of the other tokens, after up to {@code room} bytes of whitespace.
	 */
	TokenNode afterRun(int room) {
		int run = Math.min(room, afterRun.length - 1);
		TokenNode node = afterRun[run];
		if (node == null) {
			node = (run == 0) ? byRun.getFirst().getFirst()
					: TokenNode.merge(byRun.subList(0, run + 1).stream().flatMap(List::stream).toList(),
							WhitespaceTokens::startsLexeme, false);
			afterRun[run] = node;
		}
		return node;
	}

}
