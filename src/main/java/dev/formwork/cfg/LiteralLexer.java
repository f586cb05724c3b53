package dev.formwork.cfg;

import java.nio.charset.StandardCharsets;

/**
 * Matches one string, perhaps in either case of its ASCII letters. A state is how many of
 * its bytes have come.
 */
final class LiteralLexer implements Lexer {

	private final byte[] bytes;

	private final boolean ignoreCase;

	LiteralLexer(String text, boolean ignoreCase) {
		this.bytes = text.getBytes(StandardCharsets.UTF_8);
		this.ignoreCase = ignoreCase;
	}

	int length() {
		return this.bytes.length;
	}

	/** The byte in its other case if that matches too, and else the same byte. */
	int otherCase(int b) {
		return (this.ignoreCase && b < 0x80 && Character.isLetter(b)) ? b ^ ('a' ^ 'A') : b;
	}

	@Override
	public long next(long state, int b) {
		return (state < this.bytes.length && (towardsMatch(state) == b || towardsMatch(state) == otherCase(b)))
				? state + 1 : DEAD;
	}

	@Override
	public boolean accepts(long state) {
		return state == this.bytes.length;
	}

	@Override
	public int distance(long state) {
		return this.bytes.length - (int) state;
	}

	@Override
	public int towardsMatch(long state) {
		return this.bytes[(int) state] & 0xFF;
	}

	@Override
	public boolean picksFreely(long state) {
		return false;
	}

	@Override
	public int separator(long state) {
		return NO_SEPARATOR;
	}

}
