package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;

import org.jspecify.annotations.Nullable;

/**
 * A set of tokens, each with some bytes still to be matched, as a node of a trie over
 * those bytes. The vocabulary is the root of one such trie. Other nodes are
 * <em>merged</em> from several: what remains of the tokens after a closing quote, say,
 * whatever came before it.
 */
final class TokenNode {

	/** With so few tokens, stepping through them beats looking anything up. */
	private static final int SMALL = 6;

	/** From here on, a subtree keeps its tokens as a bit set. */
	private static final int LARGE = 600;

	private static final long WHITESPACE = 1L << ' ' | 1L << '\n' | 1L << '\t' | 1L << '\r';

	private static final long NUMBER_START = 0x3FFL << '0' | 1L << '-';

	/** The bit of lead byte 0xC0, which no text has, marks bytes that are not UTF-8. */
	static final long MALFORMED = 1;

	/** The bytes that occur from this node's own label down: 0 to 63, and 64 to 127. */
	final long lowBytes;

	final long highBytes;

	/** The same for the lead bytes of UTF-8, 0xC0 to 0xFF. */
	final long leadBytes;

	/** The bytes on the longest path from this node's own label down. */
	final int height;

	/** The tokens that end here or below. */
	final int size;

	/**
	 * Those that end here are {@code ids[from..ownEnd)}. Unless merged, the rest follow.
	 */
	final int[] ids;

	final int from;

	final int ownEnd;

	private final @Nullable Merger merger;

	private @Nullable Edges edges;

	private @Nullable Memo memo;

	/** A node of the vocabulary's own trie. */
	TokenNode(int label, int[] ids, int from, int ownEnd, Edges edges, boolean wellFormed) {
		long low = (label < 64) ? 1L << label : 0;
		long high = (label >= 64 && label < 128) ? 1L << label : 0;
		long leads = (label >= 0xC0) ? 1L << label : 0;
		int below = 0;
		int tokens = ownEnd - from;
		for (TokenNode child : edges.children) {
			low |= child.lowBytes;
			high |= child.highBytes;
			leads |= child.leadBytes;
			below = Math.max(below, child.height);
			tokens += child.size;
		}
		this.lowBytes = low;
		this.highBytes = high;
		this.leadBytes = wellFormed ? leads & ~MALFORMED : leads | MALFORMED;
		this.height = below + 1;
		this.size = tokens;
		this.ids = ids;
		this.from = from;
		this.ownEnd = ownEnd;
		this.edges = edges;
		this.merger = null;
	}

	private TokenNode(Merger merger, boolean withOwnTokens) {
		long low = 0;
		long high = 0;
		long leads = 0;
		int tallest = 0;
		int tokens = 0;
		int own = 0;
		for (TokenNode source : merger.sources()) {
			low |= source.lowBytes;
			high |= source.highBytes;
			leads |= source.leadBytes;
			tallest = Math.max(tallest, source.height);
			tokens += source.size;
			own += withOwnTokens ? source.ownEnd - source.from : 0;
		}
		this.lowBytes = low;
		this.highBytes = high;
		this.leadBytes = leads;
		this.height = tallest;
		this.size = tokens;
		this.ids = new int[own];
		this.from = 0;
		this.ownEnd = own;
		this.merger = merger;
		for (int i = 0, filled = 0; filled < own; i++) {
			TokenNode source = merger.sources().get(i);
			System.arraycopy(source.ids, source.from, ids, filled, source.ownEnd - source.from);
			filled += source.ownEnd - source.from;
		}
	}

	/**
	 * The tokens of several nodes together, less those whose next byte fails the test.
	 * Its size and its sets of bytes may overstate.
	 */
	static TokenNode merge(List<TokenNode> sources, IntPredicate nextByte, boolean withOwnTokens) {
		return new TokenNode(new Merger(sources, nextByte), withOwnTokens);
	}

	Edges edges() {
		Edges known = edges;
		if (known == null) {
			known = ParseState.requireLive(merger).edges();
			edges = known;
		}
		return known;
	}

	@Nullable TokenNode child(int b) {
		Edges all = edges();
		int found = Arrays.binarySearch(all.labels, (char) b);
		return (found < 0) ? null : all.children[found];
	}

	boolean isLeaf() {
		return height == 1;
	}

	boolean isSmall() {
		return size <= SMALL;
	}

	boolean mayHaveWhitespace() {
		return (lowBytes & WHITESPACE) != 0;
	}

	boolean mayHaveNumber() {
		return (lowBytes & NUMBER_START) != 0;
	}

	boolean mayHaveBackslash() {
		return (highBytes & (1L << ('\\' - 64))) != 0;
	}

	boolean mayHaveQuote() {
		return (lowBytes & (1L << '"')) != 0;
	}

	/** Visits the tokens that end here or below. */
	void forEachToken(IntConsumer action) {
		for (int i = from; i < ((merger == null) ? from + size : ownEnd); i++) {
			action.accept(ids[i]);
		}
		for (int i = 0; merger != null && i < edges().children.length; i++) {
			edges().children[i].forEachToken(action);
		}
	}

	/** Adds the tokens that end here or below. */
	void addAllTo(TokenSet.Builder tokens) {
		if (size < LARGE) {
			if (merger == null) {
				tokens.add(ids, from, from + size);
			}
			else {
				forEachToken(tokens::add);
			}
			return;
		}
		TokenSet all = memo().allTokens;
		if (all == null) {
			TokenSet.Builder builder = new TokenSet.Builder();
			forEachToken(builder::add);
			all = builder.build();
			memo().allTokens = all;
		}
		tokens.add(all);
	}

	WhitespaceTokens whitespace() {
		WhitespaceTokens tokens = memo().whitespace;
		if (tokens == null) {
			tokens = new WhitespaceTokens(this);
			memo().whitespace = tokens;
		}
		return tokens;
	}

	Memo memo() {
		Memo known = memo;
		if (known == null) {
			known = new Memo();
			memo = known;
		}
		return known;
	}

	/** What is asked of a node whatever the schema, and so is kept with it. */
	static final class Memo {

		private @Nullable WhitespaceTokens whitespace;

		private @Nullable TokenSet allTokens;

		@Nullable StringTokens freeText;

		@Nullable TokenSet reachingNextKey;

	}

	static final class Edges {

		static final Edges NONE = new Edges(new char[0], new TokenNode[0]);

		/** Bytes, ascending. */
		final char[] labels;

		final TokenNode[] children;

		Edges(char[] labels, TokenNode[] children) {
			this.labels = labels;
			this.children = children;
		}

	}

	private record Merger(List<TokenNode> sources, IntPredicate nextByte) {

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
						: merge(group.getValue(), (_) -> true, true);
			}
			return merged;
		}

	}

}
