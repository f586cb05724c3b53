package dev.formwork.cfg;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * How one state of a lexer divides the tokens below a node of the trie. It depends on no
 * grammar, so all grammars share it. For a name, {@code abc} is <em>inside</em>, and
 * {@code abc(} leaves its {@code (} among the <em>exits</em>, for the parser to judge.
 *
 * @param inside the tokens whose bytes the lexer takes to their end
 * @param exits what is left of each other token after each match that ends in it; null if
 * there is nothing
 * @param diffuse whether so many tokens leave, at so many places, that listing them would
 * gain nothing. The other members are empty then.
 */
record Cut(TokenSet inside, @Nullable TokenNode exits, boolean diffuse,
		int sizeInBytes) implements TokenIndex.CachedPart {

	private static final int BYTES_PER_EXIT = 80;

	private static final Cut DIFFUSE = new Cut(TokenSet.listing(new int[0]), null, true, 2 * BYTES_PER_EXIT);

	static Cut of(TokenNode node, AutomatonLexer lexer, long state, TokenIndex index) {
		return index.cached(new Key(node, lexer.key(), state), Cut.class,
				() -> new Walk(lexer, node, index).cut(state));
	}

	private record Key(TokenNode node, Object lexer, long state) {
	}

	private static final class Walk {

		/** The share of the vocabulary, as its inverse, that makes a cut diffuse. */
		private static final int DIFFUSE_SHARE = 8;

		private static final int NEVER_DIFFUSE = 500;

		private final AutomatonLexer lexer;

		private final TokenNode top;

		private final int mostExits;

		private final TokenSet.Builder inside = new TokenSet.Builder();

		private final List<TokenNode> exits = new ArrayList<>();

		/** The bytes down to the present node, and the state after each of them. */
		private final int[] path;

		private final long[] states;

		private int leaving;

		/**
		 * The most that leave at one place. Those cost nothing, since their subtrees are
		 * shared.
		 */
		private int mostTogether;

		private int steps;

		Walk(AutomatonLexer lexer, TokenNode top, TokenIndex index) {
			this.lexer = lexer;
			this.top = top;
			this.mostExits = Math.max(NEVER_DIFFUSE, index.trie().size / DIFFUSE_SHARE);
			this.path = new int[top.height];
			this.states = new long[top.height];
		}

		Cut cut(long state) {
			visit(this.top, state, 0);
			WorkBudget.charge(this.steps);
			if (isDiffuse()) {
				return DIFFUSE;
			}
			TokenSet tokens = this.inside.build();
			TokenNode rest = this.exits.isEmpty() ? null : (this.exits.size() == 1) ? this.exits.getFirst()
					: TokenNode.merge(this.exits, (_) -> true, false);
			return new Cut(tokens, rest, false, tokens.sizeInBytes() + this.lexer.sizeInBytes() / 16
					+ BYTES_PER_EXIT * (2 + this.leaving - this.mostTogether + this.exits.size()));
		}

		private boolean isDiffuse() {
			return this.leaving - this.mostTogether > this.mostExits;
		}

		private void visit(TokenNode node, long state, int depth) {
			AutomatonLexer.Row row = this.lexer.rowOf(state);
			if (node.hasManyTokens() && this.lexer.takesAnyWord(state)) {
				node = node.addWordsTo(this.inside);
			}
			TokenNode.Edges edges = node.edges();
			boolean leaves = false;
			this.steps += edges.labels.length;
			for (int i = 0; i < edges.labels.length && !isDiffuse(); i++) {
				TokenNode child = edges.children[i];
				long next = next(state, row, edges.labels[i]);
				if (next == Lexer.DEAD) {
					leaves = true;
				}
				else if (row != null && row.loopsOn(child)) {
					child.addAllTo(this.inside);
				}
				else {
					this.inside.addOwn(child);
					this.path[depth] = edges.labels[i];
					this.states[depth] = next;
					visit(child, next, depth + 1);
				}
			}
			if (leaves && depth > 0) {
				addExits(node, state, depth);
			}
		}

		/** The tokens that die just below a node leave at each match on the way to it. */
		private void addExits(TokenNode node, long state, int depth) {
			int first = 0;
			while (first < depth && !mayLeaveAfter(first, depth)) {
				first++;
			}
			if (first == depth) {
				return;
			}
			AutomatonLexer.Row row = this.lexer.rowOf(state);
			TokenNode rest = node.keeping(this.path[depth - 1], (b) -> next(state, row, b) == Lexer.DEAD);
			for (int at = depth - 1; at >= first; at--) {
				if (mayLeaveAfter(at, depth)) {
					// The node itself is better than a copy, because other lexers' exits
					// share its cuts.
					this.exits.add((at == depth - 1 && rest.edges().labels.length == node.edges().labels.length
							&& node.size > NEVER_DIFFUSE) ? node : rest);
					this.leaving += rest.size;
					this.mostTogether = Math.max(this.mostTogether, rest.size);
				}
				rest = (at > first) ? rest.below(this.path[at - 1], this.path[at]) : rest;
			}
		}

		private long next(long state, AutomatonLexer.@Nullable Row row, int b) {
			return (row != null) ? row.targets()[b] : this.lexer.next(state, b);
		}

		private boolean mayLeaveAfter(int at, int depth) {
			return this.lexer.accepts(this.states[at])
					&& (at == depth - 1 || !this.lexer.mustTake(this.states[at], this.path[at + 1]));
		}

	}

}
