package dev.formwork.trie;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A node of a trie over the bytes of tokens. It stands for the tokens that start with the
 * bytes on the way to it. Walking the trie with a matcher tries each common prefix once,
 * and one refused byte rules out a whole subtree.
 * <p>
 * A node also records which bytes occur below it and how deep it is, so that a walk can
 * accept or skip a subtree without entering it.
 * <p>
 * A <em>merged</em> node is the union of several nodes, and forgets how they were
 * reached. The tokens {@code a",} and {@code bc",} both have {@code ,} left after their
 * quote. Merging the nodes behind the quotes lets a matcher try that comma once for both.
 * <p>
 * The fields are exposed because a mask reads them for every byte. Nobody may change the
 * arrays. Safe for use by several threads: what is computed lazily comes out the same
 * each time.
 */
@Internal
public final class TokenNode {

	/** Up to this many tokens, stepping through them is quicker than a cache look-up. */
	private static final int SMALL = 6;

	/** A subtree with this many tokens or more keeps them as a bit set. */
	private static final int LARGE = 600;

	private static final int MANY = 2000;

	private static final int[] NO_IDS = {};

	/**
	 * Set in {@link #leadBytes} if the bytes from this node's label down are not all
	 * UTF-8. It is the bit of 0xC0, which UTF-8 never uses.
	 */
	public static final long MALFORMED = 1;

	/** As bits, the bytes from 0 to 63 that occur from this node's own label down. */
	public final long lowBytes;

	/** The same for the bytes from 64 to 127. */
	public final long highBytes;

	/** The same for the lead bytes of UTF-8, 0xC0 to 0xFF. */
	public final long leadBytes;

	/** The bytes on the longest path from this node's own label down. */
	public final int height;

	/** How many tokens end here or below. */
	public final int size;

	/**
	 * The tokens that end exactly here are {@code ids[from..ownEnd)}, and are called the
	 * node's <em>own</em>. Unless the node is merged, those below it follow them.
	 */
	public final int[] ids;

	public final int from;

	public final int ownEnd;

	private final @Nullable NodeUnion union;

	private @Nullable Edges edges;

	private @Nullable TokenSet allTokens;

	private @Nullable Words words;

	/** For the walker to cache what it has worked out about this node. */
	public @Nullable Object attachment;

	/** A node of the vocabulary's own trie. */
	TokenNode(int label, int[] ids, int from, int ownEnd, Edges edges, boolean wellFormed) {
		this(label, ids, from, ownEnd, edges, wellFormed, null);
	}

	private TokenNode(int label, int[] ids, int from, int ownEnd, Edges edges, boolean wellFormed,
			@Nullable NodeUnion union) {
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
		this.union = union;
	}

	private TokenNode(NodeUnion union, boolean withOwnTokens) {
		long low = 0;
		long high = 0;
		long leads = 0;
		int tallest = 0;
		int tokens = 0;
		int own = 0;
		for (TokenNode source : union.sources()) {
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
		this.union = union;
		for (int i = 0, filled = 0; filled < own; i++) {
			TokenNode source = union.sources().get(i);
			System.arraycopy(source.ids, source.from, ids, filled, source.ownEnd - source.from);
			filled += source.ownEnd - source.from;
		}
	}

	/**
	 * The root of the trie of the tokens from 0 to just below {@code size}. Those whose
	 * spelling is empty are left out.
	 */
	public static TokenNode trieOf(int size, IntFunction<byte[]> spelling) {
		return TokenTrieBuilder.build(size, spelling);
	}

	/**
	 * The union of several nodes. Its size and its sets of bytes may be too large, since
	 * they still count the tokens that {@code nextByte} drops.
	 * @param nextByte keeps only the subtrees whose label passes
	 * @param withOwnTokens whether the tokens that end at the sources are kept
	 */
	public static TokenNode merge(List<TokenNode> sources, IntPredicate nextByte, boolean withOwnTokens) {
		return new TokenNode(new NodeUnion(sources, nextByte), withOwnTokens);
	}

	/**
	 * This node without its own tokens, and with only the subtrees whose label passes. It
	 * counts as merged.
	 */
	public TokenNode keeping(int label, IntPredicate nextByte) {
		Edges all = edges();
		char[] labels = new char[all.labels.length];
		TokenNode[] children = new TokenNode[labels.length];
		int kept = 0;
		for (int i = 0; i < labels.length; i++) {
			if (nextByte.test(all.labels[i])) {
				labels[kept] = all.labels[i];
				children[kept++] = all.children[i];
			}
		}
		return over(label,
				(kept == labels.length) ? all : new Edges(Arrays.copyOf(labels, kept), Arrays.copyOf(children, kept)));
	}

	/** A node whose only child is this one, at {@code ownLabel}. It counts as merged. */
	public TokenNode below(int label, int ownLabel) {
		return over(label, new Edges(new char[] { (char) ownLabel }, new TokenNode[] { this }));
	}

	private static TokenNode over(int label, Edges edges) {
		boolean wellFormed = label < 0x80;
		for (TokenNode child : edges.children) {
			wellFormed &= (child.leadBytes & MALFORMED) == 0;
		}
		return new TokenNode(label, NO_IDS, 0, 0, edges, wellFormed, NodeUnion.NONE);
	}

	public Edges edges() {
		Edges known = edges;
		if (known == null) {
			known = Objects.requireNonNull(union).edges();
			edges = known;
		}
		return known;
	}

	public @Nullable TokenNode child(int b) {
		Edges all = edges();
		int found = Arrays.binarySearch(all.labels, (char) b);
		return (found < 0) ? null : all.children[found];
	}

	/** Whether some token ends exactly here. */
	public boolean hasOwnTokens() {
		return ownEnd > from;
	}

	/** Adds the tokens that end exactly here to a mask. */
	public void addOwnTo(long[] mask) {
		for (int i = from; i < ownEnd; i++) {
			TokenBits.add(mask, ids[i]);
		}
	}

	public boolean isLeaf() {
		return height == 1;
	}

	public boolean isSmall() {
		return size <= SMALL;
	}

	/** Whether this ASCII byte may occur from this node's own label down. */
	public boolean mayContain(char ascii) {
		return (((ascii < 64) ? lowBytes : highBytes) & (1L << ascii)) != 0;
	}

	/** The same for any of several bytes below 64, given as bits. */
	public boolean mayContainAny(long bytes) {
		return (lowBytes & bytes) != 0;
	}

	/** Visits the tokens that end here or below. */
	public void forEachToken(IntConsumer action) {
		for (int i = from; i < ((union == null) ? from + size : ownEnd); i++) {
			action.accept(ids[i]);
		}
		for (int i = 0; union != null && i < edges().children.length; i++) {
			edges().children[i].forEachToken(action);
		}
	}

	/** Adds the tokens that end here or below. */
	public void addAllTo(TokenSet.Builder tokens) {
		if (size < LARGE) {
			if (union == null) {
				tokens.add(ids, from, from + size);
			}
			else {
				forEachToken(tokens::add);
			}
			return;
		}
		TokenSet all = allTokens;
		if (all == null) {
			TokenSet.Builder builder = new TokenSet.Builder();
			forEachToken(builder::add);
			all = builder.build();
			allTokens = all;
		}
		tokens.add(all);
	}

	/**
	 * Adds the tokens that go on from here with nothing but the letters a to z, and
	 * returns this node without them. Most tokens are such words, and many patterns take
	 * them all.
	 */
	public TokenNode addWordsTo(TokenSet.Builder tokens) {
		Words known = words;
		if (known == null) {
			TokenSet.Builder builder = new TokenSet.Builder();
			TokenNode others = withoutWords(0, builder);
			known = new Words(builder.build(), others);
			words = known;
		}
		tokens.add(known.tokens());
		return known.others();
	}

	/** Whether {@link #addWordsTo} is worth its memory. */
	public boolean hasManyTokens() {
		return union == null && size >= MANY;
	}

	private TokenNode withoutWords(int label, TokenSet.Builder removed) {
		Edges all = edges();
		Edges pruned = new Edges(all.labels, all.children.clone());
		for (int i = 0; i < all.labels.length; i++) {
			if (all.labels[i] >= 'a' && all.labels[i] <= 'z') {
				removed.addOwn(all.children[i]);
				pruned.children[i] = all.children[i].withoutWords(all.labels[i], removed);
			}
		}
		TokenNode node = over(label, pruned);
		return node.keeping(label, (b) -> Objects.requireNonNull(node.child(b)).size > 0);
	}

	private record Words(TokenSet tokens, TokenNode others) {
	}

	public static final class Edges {

		static final Edges NONE = new Edges(new char[0], new TokenNode[0]);

		/** Bytes, ascending. */
		public final char[] labels;

		public final TokenNode[] children;

		Edges(char[] labels, TokenNode[] children) {
			this.labels = labels;
			this.children = children;
		}

	}

}
