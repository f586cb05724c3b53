package dev.formwork.support;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Operations on byte strings. */
@Internal
public final class Bytes {

	public static final byte[] NONE = {};

	private static final byte[][] SINGLE = new byte[256][];

	static {
		Arrays.setAll(SINGLE, (value) -> new byte[] { (byte) value });
	}

	private Bytes() {
	}

	/** A shared array of one byte, not to be changed. */
	public static byte[] of(int value) {
		return SINGLE[value & 0xFF];
	}

	public static byte[] concat(byte[]... parts) {
		ByteArrayOutputStream joined = new ByteArrayOutputStream();
		for (byte[] part : parts) {
			joined.writeBytes(part);
		}
		return joined.toByteArray();
	}

	public static boolean startsWith(byte[] text, byte[] prefix) {
		return text.length >= prefix.length && Arrays.equals(text, 0, prefix.length, prefix, 0, prefix.length);
	}

	/** Whether a byte, signed or unsigned, is whitespace in JSON. */
	public static boolean isWhitespace(int value) {
		return value == ' ' || value == '\n' || value == '\t' || value == '\r';
	}

	public static boolean isDigit(int value) {
		return value >= '0' && value <= '9';
	}

	/** The offset of the first such byte, or -1. */
	public static int indexOf(byte[] text, char value) {
		for (int i = 0; i < text.length; i++) {
			if (text[i] == value) {
				return i;
			}
		}
		return -1;
	}

	/** The first byte that is not whitespace, or -1. */
	public static int firstVisible(byte[] text) {
		for (byte value : text) {
			if (!isWhitespace(value)) {
				return value & 0xFF;
			}
		}
		return -1;
	}

	/**
	 * Treats sorted strings as a trie. Among those from {@code from} to {@code to}, which
	 * share their first {@code depth} bytes, finds the first whose next byte is at least
	 * {@code value}. A string that has no next byte comes before all others.
	 */
	public static int lowerBound(byte[][] sorted, int from, int to, int depth, int value) {
		while (from < to) {
			int middle = (from + to) >>> 1;
			if (sorted[middle].length <= depth || (sorted[middle][depth] & 0xFF) < value) {
				from = middle + 1;
			}
			else {
				to = middle;
			}
		}
		return from;
	}

	/** Whether a byte of UTF-8 goes on with a character, and does not begin one. */
	public static boolean isContinuation(byte value) {
		return (value & 0xC0) == 0x80;
	}

	public static byte[] utf8(String text) {
		return text.getBytes(StandardCharsets.UTF_8);
	}

}
