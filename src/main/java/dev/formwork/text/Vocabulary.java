package dev.formwork.text;

import java.util.Arrays;

/**
 * The bytes that each token stands for. The matcher and the client both read them from
 * here, so they cannot disagree about what was written.
 */
public final class Vocabulary {

	private static final byte[] NO_BYTES = {};

	private final byte[][] tokens;

	private final int[] endTokens;

	/**
	 * @param tokens each token's bytes by id; empty for control tokens and unused ids
	 * @param endTokens the ids that end a sequence, which never count as text
	 */
	public Vocabulary(byte[][] tokens, int[] endTokens) {
		this.tokens = tokens.clone();
		this.endTokens = Arrays.stream(endTokens).sorted().distinct().toArray();
		for (int token : this.endTokens) {
			this.tokens[token] = NO_BYTES;
		}
	}

	/** The number of ids. A model's logits may be wider. */
	public int size() {
		return this.tokens.length;
	}

	/** The token's bytes, shared and not to be changed; empty unless it is text. */
	public byte[] bytes(int token) {
		return (token < this.tokens.length) ? this.tokens[token] : NO_BYTES;
	}

	public boolean isText(int token) {
		return bytes(token).length > 0;
	}

	public boolean isEnd(int token) {
		return Arrays.binarySearch(this.endTokens, token) >= 0;
	}

	public int[] endTokens() {
		return this.endTokens.clone();
	}

}
