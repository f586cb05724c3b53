package dev.formwork.grammar;

import java.util.Arrays;

import dev.formwork.trie.TokenBits;
import dev.formwork.trie.TokenNode;
import dev.formwork.trie.TokenSet;
import org.jspecify.annotations.Nullable;

/**
 * Fills one mask, by walking the trie of tokens alongside a {@link ParseState}.
 * <p>
 * The plain way is {@link #stepThrough}: step the state with each byte, and drop a
 * subtree when a byte is refused. Inside a string that would visit nearly every token. So
 * a state inside a lexeme (whitespace, a string or a number) uses a cached division of
 * the tokens: those that stay inside the lexeme are ORed into the mask, and only the
 * remainders of those that leave it are walked. In a string, {@code name} stays inside,
 * and of {@code ",} only the comma is walked. See {@link StringTokens},
 * {@link NumberTokens} and {@link WhitespaceTokens}.
 * <p>
 * The cached sets know nothing of the schema around the lexeme, so they can allow too
 * much, such as a key that the object already has. A state then {@link #retract retracts}
 * those tokens, or {@link #defer defers} them to be checked one by one at the end.
 */
final class MaskWalk {

	private static final int[] NO_TOKENS = {};

	final TokenIndex index;

	private final long[] mask;

	/** The deferred tokens, each as its rank in the order of their bytes. */
	private int[] deferred = NO_TOKENS;

	private int deferredCount;

	/**
	 * Positive while one of several candidates is adding its tokens. A token that this
	 * one refuses may then have been allowed by another, and cannot simply be cleared.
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
	 * Steps through the bytes of each deferred token. In sorted order, each can reuse the
	 * states for the prefix that it shares with the one before.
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
	 * Allows the tokens that end at a node, and walks on below it.
	 * @param state where the node's bytes have led; null if they were refused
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
		node.addOwnTo(mask);
	}

	void allow(TokenSet tokens) {
		tokens.addTo(mask);
	}

	/** Allows those of the tokens that have at most so many characters. */
	void allowShort(TokenSet tokens, int length) {
		tokens.addTo(mask, index.tokensUpTo(length));
	}

	/** Takes back the tokens of a subtree that a cached set has allowed wrongly. */
	void retract(TokenNode node) {
		node.forEachToken((forks > 0) ? this::defer : (token) -> set(token, false));
	}

	/** Leaves a token to be decided at the end, by stepping through its bytes. */
	void defer(int token) {
		if (deferredCount == deferred.length) {
			deferred = Arrays.copyOf(deferred, 2 * deferredCount + 8);
		}
		deferred[deferredCount++] = index.ranks[token];
	}

	/**
	 * Called before several candidates each add their tokens, with {@link #join} after.
	 */
	void fork(int ways) {
		forks += ways - 1;
	}

	void join(int ways) {
		forks -= ways - 1;
	}

	private void set(int token, boolean allowed) {
		if (allowed) {
			TokenBits.add(mask, token);
		}
		else {
			TokenBits.remove(mask, token);
		}
	}

}
