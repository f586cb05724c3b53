package dev.formwork.grammar;

import java.util.Arrays;

import org.jspecify.annotations.Nullable;

/**
 * Fills one mask. The plain way is {@link #stepThrough}: walk the trie of tokens, step
 * the state with each byte, and drop a subtree when a byte is refused. States do better
 * by cutting the tokens at the end of the whitespace, string or number that they are in.
 * Such a cut depends on no schema and is cached, so what is left to walk is a few bytes
 * of punctuation.
 */
final class MaskWalk {

	private static final int[] NO_TOKENS = {};

	final TokenIndex index;

	private final long[] mask;

	/** By rank. */
	private int[] deferred = NO_TOKENS;

	private int deferredCount;

	/**
	 * While positive, another alternative may have allowed a token that this one refuses.
	 */
	private int forks;

	private MaskWalk(TokenIndex index, long[] mask) {
		this.index = index;
		this.mask = mask;
	}

	static void fill(long[] mask, ParseState state, TokenIndex index) {
		Arrays.fill(mask, 0);
		MaskWalk walk = new MaskWalk(index, mask);
		state.collect(index.root, walk);
		if (walk.deferredCount > 0) {
			walk.replayDeferred(state);
		}
		for (int i = 0; i < index.endTokens.length && state.canEnd(); i++) {
			walk.set(index.endTokens[i], true);
		}
	}

	/**
	 * In the order of their bytes, so that each starts from where it parts with the last.
	 */
	private void replayDeferred(ParseState start) {
		Arrays.sort(deferred, 0, deferredCount);
		@Nullable ParseState[] path = new ParseState[index.root.height];
		path[0] = start;
		byte[] previous = {};
		for (int i = 0; i < deferredCount; i++) {
			int token = index.root.ids[deferred[i]];
			byte[] bytes = index.vocabulary.bytes(token);
			int shared = Arrays.mismatch(previous, bytes);
			for (int at = (shared < 0) ? bytes.length : shared; at < bytes.length; at++) {
				ParseState before = path[at];
				path[at + 1] = (before == null) ? null : before.step(bytes[at] & 0xFF);
			}
			set(token, path[bytes.length] != null);
			previous = bytes;
		}
	}

	void stepThrough(TokenNode node, ParseState state) {
		TokenNode.Edges edges = node.edges();
		for (int i = 0; i < edges.labels.length; i++) {
			enter(edges.children[i], state.step(edges.labels[i]));
		}
	}

	/** As {@link #stepThrough}, for one byte only. */
	void follow(TokenNode node, int b, ParseState state) {
		TokenNode child = node.child(b);
		if (child != null) {
			enter(child, state.step(b));
		}
	}

	/**
	 * Takes up a node whose bytes have led to {@code state}, unless they were refused.
	 */
	void enter(TokenNode node, @Nullable ParseState state) {
		if (state != null) {
			allowOwn(node);
			if (!node.isLeaf()) {
				state.collect(node, this);
			}
		}
	}

	void allowOwn(TokenNode node) {
		for (int i = node.from; i < node.ownEnd; i++) {
			mask[node.ids[i] >>> 6] |= 1L << node.ids[i];
		}
	}

	void allow(TokenSet tokens) {
		tokens.addTo(mask);
	}

	/** Allows those of the tokens that have at most so many characters. */
	void allowShort(TokenSet tokens, int length) {
		tokens.addTo(mask, index.tokensUpTo(length));
	}

	/** Takes back a subtree that a split has allowed too freely. */
	void retract(TokenNode node) {
		node.forEachToken((forks > 0) ? this::defer : (token) -> set(token, false));
	}

	/** Has a token decided at the end, by stepping through its bytes. */
	void defer(int token) {
		if (deferredCount == deferred.length) {
			deferred = Arrays.copyOf(deferred, 2 * deferredCount + 8);
		}
		deferred[deferredCount++] = index.ranks[token];
	}

	/** Brackets, with {@link #join}, alternatives that each add their own tokens. */
	void fork(int ways) {
		forks += ways - 1;
	}

	void join(int ways) {
		forks -= ways - 1;
	}

	private void set(int token, boolean allowed) {
		mask[token >>> 6] = allowed ? mask[token >>> 6] | 1L << token : mask[token >>> 6] & ~(1L << token);
	}

}
