package dev.formwork.trie;

/**
 * Finds the end of a token that is well-formed UTF-8. A token may start or stop in the
 * middle of a character, and a byte-level vocabulary also has bytes that no text has.
 */
final class Utf8Suffix {

	private static final int FIRST_CONTINUATION = 0x80;

	private static final int LAST_CONTINUATION = 0xBF;

	private Utf8Suffix() {
	}

	/**
	 * The offset just past the last byte that breaks UTF-8, or 0 if none does. A last
	 * character that is only cut short breaks nothing.
	 */
	static int start(byte[] bytes) {
		int start = 0;
		int missing = 0;
		int previous = 0;
		for (int i = 0; i < bytes.length; i++) {
			int b = bytes[i] & 0xFF;
			missing = (missing == 0) ? continuationsAfter(b) : mayFollow(previous, b) ? missing - 1 : -1;
			if (missing < 0) {
				start = i + 1;
				missing = 0;
			}
			previous = b;
		}
		return start;
	}

	/** Negative for a byte that starts no character. */
	private static int continuationsAfter(int lead) {
		return (lead < 0x80) ? 0 : (lead < 0xC2 || lead > 0xF4) ? -1 : (lead < 0xE0) ? 1 : (lead < 0xF0) ? 2 : 3;
	}

	/**
	 * Four lead bytes narrow the next byte, to rule out overlong forms, surrogates and
	 * values past U+10FFFF.
	 */
	private static boolean mayFollow(int previous, int b) {
		int first = (previous == 0xE0) ? 0xA0 : (previous == 0xF0) ? 0x90 : FIRST_CONTINUATION;
		int last = (previous == 0xED) ? 0x9F : (previous == 0xF4) ? 0x8F : LAST_CONTINUATION;
		return b >= first && b <= last;
	}

}
