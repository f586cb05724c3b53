package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;

import dev.formwork.automaton.Alphabet;

/**
 * Decodes the inside of a JSON string, a byte at a time, without allocating.
 * <p>
 * A <em>partial</em> is an int that holds a character read in part, as UTF-8 or as an
 * escape. It stands for the range of characters that it may still become: after the byte
 * 0xC3, U+00C0 to U+00FF. A caller can thus refuse the byte at once if it wants none of
 * them. The range is never empty, and an escaped surrogate must be half of a pair.
 */
final class JsonChars {

	/** The partial between two characters. */
	static final int READY = -1;

	static final int ERROR = -2;

	static final int CLOSING_QUOTE = -3;

	static final int FIRST_ASTRAL = Character.MIN_SUPPLEMENTARY_CODE_POINT;

	// A partial is a kind, a count of the bytes or digits to come, and the bits so far.
	private static final int KIND_SHIFT = 26;

	private static final int COUNT_SHIFT = 23;

	private static final int BITS = (1 << COUNT_SHIFT) - 1;

	private static final int ESCAPE = 1;

	// Kinds 2 to 4 are UTF-8 sequences of that length.
	private static final int HEX = 5;

	/** After a high surrogate: a backslash, a "u", a "d" and three digits are to come. */
	private static final int LOW = 6;

	private static final String LOW_OPENING = "\\ud";

	private static final int[] LEAST_BY_LENGTH = { 0, 0, 0x80, 0x800, FIRST_ASTRAL };

	private static final String SHORT_ESCAPES = "\"\\/bfnrt";

	private static final String SHORT_ESCAPED = "\"\\/\b\f\n\r\t";

	/**
	 * Characters from here up are written as escapes, since some real vocabularies have
	 * no token for their first byte.
	 */
	static final int FIRST_UNSPELLABLE = 0x40000;

	private JsonChars() {
	}

	/** A whole code point, a partial, {@link #ERROR} or {@link #CLOSING_QUOTE}. */
	static int step(int partial, int b) {
		if (partial == READY) {
			if (b < 0x80) {
				return (b == '"') ? CLOSING_QUOTE : (b == '\\') ? partial(ESCAPE, 0, 0) : (b < ' ') ? ERROR : b;
			}
			int length = Integer.numberOfLeadingZeros(~b << 24);
			return (length < 2 || length > 4) ? ERROR : checked(partial(length, length - 1, b & (0x7F >> length)));
		}
		int count = count(partial) - 1;
		int bits = partial & BITS;
		return switch (kind(partial)) {
			case ESCAPE -> (b == 'u') ? partial(HEX, 4, 0)
					: (SHORT_ESCAPES.indexOf(b) < 0) ? ERROR : SHORT_ESCAPED.charAt(SHORT_ESCAPES.indexOf(b));
			case HEX -> hex(count, bits, digit(b));
			case LOW -> low(count, bits, b);
			default -> ((b & 0xC0) != 0x80) ? ERROR : (count == 0) ? bits << 6 | (b & 0x3F)
					: checked(partial(kind(partial), count, bits << 6 | (b & 0x3F)));
		};
	}

	private static int hex(int count, int bits, int digit) {
		int unit = bits << 4 | digit;
		if (digit < 0 || Character.isLowSurrogate((char) (unit << (4 * count)))) {
			return ERROR;
		}
		return (count > 0) ? partial(HEX, count, unit)
				: Character.isHighSurrogate((char) unit) ? partial(LOW, 6, unit & 0x3FF) : unit;
	}

	private static int low(int count, int bits, int b) {
		if (count >= 3) {
			return (((b == 'D') ? 'd' : b) == LOW_OPENING.charAt(5 - count)) ? partial(LOW, count, bits) : ERROR;
		}
		if (digit(b) < ((count == 2) ? 0xC : 0)) {
			return ERROR;
		}
		int more = (count == 2) ? bits << 2 | (digit(b) & 3) : bits << 4 | digit(b);
		return (count > 0) ? partial(LOW, count, more) : FIRST_ASTRAL + more;
	}

	private static int digit(int b) {
		return (b < 0x80) ? Character.digit(b, 16) : -1;
	}

	private static int checked(int partial) {
		return (first(partial) <= last(partial)) ? partial : ERROR;
	}

	static boolean isCodePoint(int result) {
		return result >= 0 && result <= Character.MAX_CODE_POINT;
	}

	/** The first character that a partial may become. */
	static int first(int partial) {
		int kind = kind(partial);
		int first = fill(partial, 0);
		return (kind > ESCAPE && kind < HEX) ? Math.max(first, LEAST_BY_LENGTH[kind])
				: (kind == HEX && Alphabet.isSurrogate(first))
						? Character.toCodePoint((char) first, Character.MIN_LOW_SURROGATE) : first;
	}

	/** The last character that a partial may become; see also {@link #mayBeAnyAstral}. */
	static int last(int partial) {
		int last = fill(partial, -1);
		if (kind(partial) == HEX && Alphabet.isSurrogate(fill(partial, 0))) {
			return Character.toCodePoint((char) last, Character.MAX_LOW_SURROGATE);
		}
		return Alphabet.isSurrogate(last) ? Character.MIN_SURROGATE - 1 : Math.min(last, Character.MAX_CODE_POINT);
	}

	/** Whether the partial may still open a surrogate pair, outside its own range. */
	static boolean mayBeAnyAstral(int partial) {
		return partial == partial(HEX, 4, 0) || partial == partial(HEX, 3, 0xD);
	}

	/** The value with the bits to come taken from {@code filler}. */
	private static int fill(int partial, int filler) {
		int count = count(partial);
		int missing = switch (kind(partial)) {
			case ESCAPE -> 21;
			case HEX -> 4 * count;
			case LOW -> Math.min(10, 4 * count);
			default -> 6 * count;
		};
		int value = (partial & BITS) << missing | (filler & ((1 << missing) - 1));
		return (kind(partial) == LOW) ? FIRST_ASTRAL + value : value;
	}

	private static int partial(int kind, int count, int bits) {
		return kind << KIND_SHIFT | count << COUNT_SHIFT | bits;
	}

	private static int kind(int partial) {
		return partial >> KIND_SHIFT;
	}

	private static int count(int partial) {
		return (partial >> COUNT_SHIFT) & 7;
	}

	/** Whether the character is one byte that stands for itself. */
	static boolean isPlain(int codePoint) {
		return codePoint >= ' ' && codePoint < 0x80 && codePoint != '"' && codePoint != '\\';
	}

	/** The first byte of the character when it is not escaped. */
	static int leadByte(int codePoint) {
		return (codePoint < 0x80) ? codePoint : (codePoint < 0x800) ? 0xC0 | codePoint >> 6
				: (codePoint < FIRST_ASTRAL) ? 0xE0 | codePoint >> 12 : 0xF0 | codePoint >> 18;
	}

	/** The text as the inside of a JSON string, and the closing quote. */
	static byte[] spellAndClose(String text) {
		StringBuilder spelled = new StringBuilder();
		text.codePoints().forEach((c) -> {
			if (c != '/' && c < 0x80 && SHORT_ESCAPED.indexOf(c) >= 0) {
				spelled.append('\\').append(SHORT_ESCAPES.charAt(SHORT_ESCAPED.indexOf(c)));
			}
			else if (c < ' ' || c == 0x7F || c >= FIRST_UNSPELLABLE) {
				Character.toString(c).chars().forEach((unit) -> spelled.append("\\u%04x".formatted(unit)));
			}
			else {
				spelled.appendCodePoint(c);
			}
		});
		return spelled.append('"').toString().getBytes(StandardCharsets.UTF_8);
	}

	/** The length of {@link #spellAndClose} of the text from an offset on. */
	static int spelledLength(String text, int offset) {
		for (int i = offset; i < text.length(); i++) {
			if (!isPlain(text.charAt(i)) || text.charAt(i) == 0x7F) {
				return spellAndClose(text.substring(offset)).length;
			}
		}
		return text.length() - offset + 1;
	}

	/** False for text with a lone surrogate. */
	static boolean canSpell(String text) {
		for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
			if (Alphabet.isSurrogate(text.codePointAt(i))) {
				return false;
			}
		}
		return true;
	}

}
