package dev.formwork.generation.speculation;

import java.util.Arrays;

import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The end of a reply, as far as guessing looks back. It keeps a document's values apart
 * from its <em>skeleton</em> of keys, punctuation and whitespace, because replies to one
 * schema differ in the first and repeat the second.
 *
 * @param text the last bytes
 * @param skeleton the last tokens outside values, the latest first
 * @param value a hash of the open value's tokens
 * @param valueBytes the length of the open value's text, or 0 outside one
 * @param spaces how many of the open value's tokens begin with a space
 */
@SuppressWarnings("ArrayRecordComponent")
record Trail(byte[] text, int[] skeleton, long value, int valueBytes, int spaces) {

	/** A longer match is no surer to go on. */
	static final int TEXT_BYTES = 32;

	/** Enough to reach back to a key, over its colon and indentation. */
	static final int SKELETON_TOKENS = 8;

	static final Trail START = new Trail(Bytes.NONE, new int[SKELETON_TOKENS], 0, 0, 0);

	/**
	 * @param cursor where the document stands after the token; null outside one
	 */
	Trail after(int token, byte[] symbols, @Nullable JsonCursor cursor) {
		byte[] all = Bytes.concat(this.text, symbols);
		byte[] tail = Arrays.copyOfRange(all, Math.max(0, all.length - TEXT_BYTES), all.length);
		int bytes = (cursor != null) ? valueBytesAt(cursor) : 0;
		if (bytes > 0) {
			boolean beginsWord = this.valueBytes > 0 && symbols.length > 0 && symbols[0] == ' ';
			return new Trail(tail, this.skeleton, ReplyHistory.mix(this.value, token), bytes,
					this.spaces + (beginsWord ? 1 : 0));
		}
		int[] later = new int[SKELETON_TOKENS];
		System.arraycopy(this.skeleton, 0, later, 1, SKELETON_TOKENS - 1);
		// A value that is a single token, such as true, must not change what follows.
		later[0] = (cursor != null && cursor.position() == Position.AFTER_VALUE && endsInLetter(symbols)) ? -1 : token;
		return new Trail(tail, later, 0, 0, 0);
	}

	private static int valueBytesAt(JsonCursor cursor) {
		return switch (cursor.position()) {
			case IN_STRING -> cursor.stringLength();
			case IN_NUMBER, IN_LITERAL -> cursor.textLength();
			default -> 0;
		};
	}

	private static boolean endsInLetter(byte[] symbols) {
		return symbols.length > 0 && Character.isLetter(symbols[symbols.length - 1]);
	}

	boolean isInValue() {
		return this.valueBytes > 0;
	}

	/** Adds the skeleton's last tokens to a context. */
	long withSkeleton(long context, int tokens) {
		long hash = context;
		for (int i = 0; i < tokens; i++) {
			hash = ReplyHistory.mix(hash, this.skeleton[i]);
		}
		return hash;
	}

}
