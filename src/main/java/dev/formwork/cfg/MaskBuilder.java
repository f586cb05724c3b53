package dev.formwork.cfg;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.trie.TokenBits;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * Fills one mask. A token is allowed if some way of splitting it into terminals is, so
 * each way can be followed by itself, and their tokens united.
 * <p>
 * A string is looked up in the trie. An automaton's {@link Cut} gives the tokens that
 * stay inside it at once, and only its exits go on to the {@link Column} after it. Where
 * few tokens are left, or the terminals are too short for that to pay, the trie is walked
 * byte by byte with whole {@link ParserState}s.
 */
final class MaskBuilder {

	/**
	 * A token with more terminals than this is followed byte by byte, since its ways can
	 * multiply.
	 */
	private static final int MOST_TERMINALS = 3;

	private static final int FEW_TOKENS = 4;

	/** In a walk below a node with more tokens, states keep their transitions. */
	private static final int MANY_TOKENS = 200;

	private final Chart chart;

	private final TokenIndex index;

	private final long[] mask;

	private final WorkBudget budget = WorkBudget.current();

	private final Set<Exit> followed = new HashSet<>();

	/**
	 * The exits that have yet to be followed. They wait, because other terminals often
	 * take the same tokens whole.
	 */
	private final Deque<Exit> exits = new ArrayDeque<>();

	private MaskBuilder(Chart chart, TokenIndex index, long[] mask) {
		this.chart = chart;
		this.index = index;
		this.mask = mask;
	}

	/** Sets the mask to the text tokens whose bytes may come next. */
	static void fill(long[] mask, ParserState state, Chart chart, TokenIndex index) {
		Arrays.fill(mask, 0);
		for (Scan scan : state.scans()) {
			addRestOf(scan, mask, chart, index);
			if (scan.canEnd()) {
				Column column = chart.after(scan.frame());
				long[] next = chart.mask(column,
						() -> new MaskBuilder(chart, index, new long[index.maskWords()]).of(column));
				if (scan.takesLongestMatch()) {
					Boundary.of((AutomatonLexer) scan.lexer(), scan.state(), index).tokens().addTo(mask, next);
				}
				else {
					TokenBits.addAll(mask, next);
				}
			}
		}
	}

	/** Adds the tokens whose first byte goes on with a terminal. */
	private static void addRestOf(Scan scan, long[] mask, Chart chart, TokenIndex index) {
		if (scan.json() != null) {
			new MaskBuilder(chart, index, mask).addRestOfJson(scan, scan.json());
		}
		else if (scan.lexer() instanceof AutomatonLexer) {
			TokenBits.addAll(mask,
					chart.mask(scan, () -> new MaskBuilder(chart, index, new long[index.maskWords()]).of(scan)));
		}
		else if (!scan.canEnd()) {
			new MaskBuilder(chart, index, mask).of(scan);
		}
	}

	private long[] of(Column column) {
		addColumn(column, this.index.trie(), 1);
		return withExits();
	}

	private long[] of(Scan scan) {
		addLexeme(scan.expected(), scan.state(), this.index.trie(), 1);
		return withExits();
	}

	private long[] withExits() {
		while (!this.exits.isEmpty()) {
			Exit exit = this.exits.poll();
			if (hasMissingToken(exit.node()) && this.followed.add(exit)) {
				if (exit.terminals() >= MOST_TERMINALS || exit.node().size <= FEW_TOKENS) {
					walk(new ParserState(List.of(Scan.completing(exit.frame(), Rules.DONE))), exit.node());
				}
				else {
					addColumn(this.chart.after(exit.frame()), exit.node(), exit.terminals() + 1);
				}
			}
		}
		return this.mask;
	}

	/** Whether the mask may lack a token below the node. A large node is not searched. */
	private boolean hasMissingToken(TokenNode node) {
		if (node.size > MANY_TOKENS) {
			return true;
		}
		for (TokenNode child : node.edges().children) {
			for (int i = child.from; i < child.ownEnd; i++) {
				if (!TokenBits.contains(this.mask, child.ids[i])) {
					return true;
				}
			}
			if (hasMissingToken(child)) {
				return true;
			}
		}
		return false;
	}

	private void addColumn(Column column, TokenNode node, int terminals) {
		long[] labels = new long[4];
		for (char label : node.edges().labels) {
			TokenBits.add(labels, label);
		}
		this.budget.spend(column.expected.length);
		for (Column.Expected expected : column.expected) {
			long[] first = expected.terminal().firstBytes;
			if (((first[0] & labels[0]) | (first[1] & labels[1]) | (first[3] & labels[3])) != 0) {
				addLexeme(expected, Lexer.START, node, terminals);
			}
		}
	}

	private void addLexeme(Column.Expected expected, long state, TokenNode node, int terminals) {
		this.budget.spend(WorkBudget.STEPS_PER_ENTRY);
		Terminal.Kind kind = expected.terminal().kind;
		if (kind instanceof LiteralLexer literal) {
			addLiteral(literal, (int) state, node, expected.frame(), terminals);
			return;
		}
		Cut cut = (kind instanceof AutomatonLexer lexer) ? Cut.of(node, lexer, state, this.index) : null;
		if (cut != null && !cut.diffuse()) {
			this.budget.spend(cut.inside().sizeInBytes() / 256);
			cut.inside().addTo(this.mask);
			if (cut.exits() != null) {
				this.exits.add(new Exit(expected.frame(), cut.exits(), terminals));
			}
			return;
		}
		Walk walk = new Walk(node.size > MANY_TOKENS);
		TokenNode.Edges edges = node.edges();
		for (int i = 0; i < edges.labels.length; i++) {
			Scan scan = (cut != null) ? new Scan(expected, state, null).after(edges.labels[i])
					: Scan.beginning(expected, edges.labels[i]);
			if (scan != null) {
				walk.enter(edges.children[i], walk.at(new ParserState(List.of(scan))));
			}
		}
	}

	private void addLiteral(LiteralLexer literal, int at, TokenNode node, Frame frame, int terminals) {
		if (at == literal.length()) {
			if (!node.isLeaf()) {
				this.exits.add(new Exit(frame, node, terminals));
			}
			return;
		}
		int b = literal.towardsMatch(at);
		for (int spelling = b,
				left = (literal.otherCase(b) != b) ? 2 : 1; left > 0; spelling = literal.otherCase(b), left--) {
			TokenNode child = node.child(spelling);
			if (child != null) {
				child.addOwnTo(this.mask);
				addLiteral(literal, at + 1, child, frame, terminals);
			}
		}
	}

	/**
	 * The schema's own matcher knows the tokens that stay inside the document. The walk
	 * finds those that close it and go on.
	 */
	private void addRestOfJson(Scan scan, Matcher json) {
		if (json.isFinished()) {
			return;
		}
		long[] inside = new long[this.index.maskWords()];
		json.fillMask(inside);
		Arrays.stream(this.index.vocabulary().endTokens()).forEach((token) -> TokenBits.remove(inside, token));
		TokenBits.addAll(this.mask, inside);
		addClosingTokens(scan, this.index.trie());
	}

	private void addClosingTokens(Scan json, TokenNode node) {
		int kind = "{[\"".indexOf((int) json.state());
		TokenNode.Edges edges = node.edges();
		for (int i = 0; i < edges.labels.length; i++) {
			TokenNode child = edges.children[i];
			Scan next = (!child.isLeaf() && (kind < 0 || child.mayContain("}]\"".charAt(kind))))
					? json.after(edges.labels[i]) : null;
			if (next != null && next.canEnd()) {
				walk(new ParserState(List.of(next)), child);
			}
			else if (next != null) {
				addClosingTokens(next, child);
			}
		}
	}

	private void walk(ParserState state, TokenNode node) {
		Walk walk = new Walk(node.size > MANY_TOKENS);
		walk.below(node, walk.at(state));
	}

	/**
	 * A walk of the trie byte by byte. If it is long, it builds the automaton of the
	 * parser's states as it goes.
	 */
	private final class Walk {

		private final @Nullable Map<ParserState, Place> places;

		Walk(boolean isLong) {
			this.places = isLong ? new HashMap<>() : null;
		}

		Place at(ParserState state) {
			return (this.places == null) ? new Place(state, null) : this.places.computeIfAbsent(state, (_) -> {
				MaskBuilder.this.budget.spend(0x100);
				return new Place(state, new Place[0x100]);
			});
		}

		void enter(TokenNode node, Place place) {
			node.addOwnTo(MaskBuilder.this.mask);
			below(node, place);
		}

		void below(TokenNode node, Place place) {
			TokenNode.Edges edges = node.edges();
			MaskBuilder.this.budget.spend(edges.labels.length);
			for (int i = 0; i < edges.labels.length; i++) {
				Place next = after(place, edges.labels[i]);
				if (next.state() != null) {
					enter(edges.children[i], next);
				}
			}
		}

		private Place after(Place place, int b) {
			@Nullable Place[] known = place.next();
			Place next = (known != null) ? known[b] : null;
			if (next == null) {
				ParserState from = Objects.requireNonNull(place.state());
				MaskBuilder.this.budget.spend(from.scans().size());
				ParserState state = from.after(b, MaskBuilder.this.chart);
				next = (state != null) ? at(state) : Place.DEAD;
				if (known != null) {
					known[b] = next;
				}
			}
			return next;
		}

	}

	/**
	 * @param next by byte, as far as it is known; null in a short walk
	 */
	@SuppressWarnings("ArrayRecordComponent")
	private record Place(@Nullable ParserState state, @Nullable Place @Nullable [] next) {

		static final Place DEAD = new Place(null, null);

	}

	/**
	 * The tokens below a node, at which a terminal has ended.
	 *
	 * @param terminals how many have ended within these tokens
	 */
	private record Exit(Frame frame, TokenNode node, int terminals) {
	}

	/**
	 * The tokens that may follow a match: those whose first byte it does not have to
	 * take.
	 */
	private record Boundary(TokenSet tokens) implements TokenIndex.CachedPart {

		static Boundary of(AutomatonLexer lexer, long state, TokenIndex index) {
			return index.cached(new Key(lexer.key(), state), Boundary.class, () -> {
				TokenSet.Builder tokens = new TokenSet.Builder();
				TokenNode.Edges edges = index.trie().edges();
				for (int i = 0; i < edges.labels.length; i++) {
					if (!lexer.mustTake(state, edges.labels[i])) {
						edges.children[i].addAllTo(tokens);
					}
				}
				return new Boundary(tokens.build());
			});
		}

		@Override
		public int sizeInBytes() {
			return this.tokens.sizeInBytes();
		}

		private record Key(Object lexer, long state) {
		}

	}

}
