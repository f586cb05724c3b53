package dev.formwork.grammar;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.span.Spans;
import dev.formwork.trie.TokenBits;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;

/**
 * Adds to a mask the tokens that start inside a {@link SpanCandidate}'s string, by
 * walking the trie of spans and the trie of tokens together.
 * <p>
 * After a few characters a string has only a few ways to go on, and the walk is short.
 * The first token may begin any word of the text, so those tokens are found once for the
 * request. What is left to walk there are the tokens with a quote, which may leave the
 * string, and those along the barred words, which the set may have wrongly.
 */
final class SpanWalk {

	private final StringState state;

	private final MaskWalk walk;

	/** Whether the candidate's first tokens are in the mask already. */
	private final boolean hasFirstTokens;

	private SpanWalk(StringState state, MaskWalk walk, boolean hasFirstTokens) {
		this.state = state;
		this.walk = walk;
		this.hasFirstTokens = hasFirstTokens;
	}

	/** The tokens without a quote that may begin one of the spans. */
	static TokenSet firstTokens(Spans spans, TokenIndex index) {
		WorkBudget.charge(3L * index.maskWords());
		long[] mask = new long[index.maskWords()];
		SpanCandidate candidate = SpanCandidate.start(spans, WordTrie.EMPTY, null, 0);
		if (candidate != null) {
			MaskWalk.fill(mask, StringState.alone(candidate), index);
			removeQuotes(index.root, mask);
		}
		return TokenSet.of(mask);
	}

	private static void removeQuotes(TokenNode node, long[] mask) {
		TokenNode.Edges edges = node.edges();
		for (int i = 0; i < edges.labels.length; i++) {
			if (edges.labels[i] == '"') {
				edges.children[i].forEachToken((token) -> TokenBits.remove(mask, token));
			}
			else if (edges.children[i].mayContain('"')) {
				removeQuotes(edges.children[i], mask);
			}
		}
	}

	static void collect(StringState state, SpanCandidate candidate, TokenNode node, MaskWalk walk) {
		if (state.partial != JsonChars.READY) {
			walk.stepThrough(node, state.withOnly(candidate));
			return;
		}
		TokenSet firstTokens = (node == walk.index.root) ? candidate.firstTokens() : null;
		if (firstTokens != null) {
			walk.allow(firstTokens);
		}
		new SpanWalk(state, walk, firstTokens != null).follow(candidate, node);
	}

	/** It allocates a state only at an escape, a longer character or a quote. */
	private void follow(SpanCandidate at, TokenNode node) {
		TokenNode.Edges edges = node.edges();
		WorkBudget.charge(2 + edges.labels.length / 8);
		// The least character from the present byte up that the text has next.
		int offered = -1;
		for (int i = 0; i < edges.labels.length; i++) {
			int b = edges.labels[i];
			TokenNode child = edges.children[i];
			boolean doubtful = hasFirstTokens && mayBeBarred(at, b);
			if (hasFirstTokens && !doubtful && !child.mayContain('"')) {
				continue;
			}
			int least = Math.min(b, 0x80);
			offered = (offered < least) ? at.prefix().nextCharacter(least) : offered;
			if (b == '"') {
				walk.enter(child, at.canEnd() ? state.after(at) : null);
			}
			else if (b == offered && JsonChars.isPlain(b)) {
				SpanCandidate next = at.next(b);
				if (next != null) {
					walk.allowOwn(child);
					follow(next, child);
				}
				else if (doubtful) {
					walk.retract(child);
				}
			}
			else if (b == '\\' || (b >= 0x80 && offered != Spans.NO_CHARACTER)) {
				if (doubtful) {
					walk.retract(child);
				}
				walk.enter(child, state.withOnly(at).step(b));
			}
		}
	}

	/** Whether a barred word may go on with this byte. */
	private static boolean mayBeBarred(SpanCandidate at, int b) {
		WordTrie barred = at.barred();
		if (barred == null) {
			return false;
		}
		for (int label : barred.edges().labels) {
			if (b == '\\' || b == JsonChars.leadByte(label)) {
				return true;
			}
		}
		return false;
	}

}
