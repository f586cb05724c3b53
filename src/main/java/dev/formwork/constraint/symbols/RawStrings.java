package dev.formwork.constraint.symbols;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;

/** Translates between the inside of a JSON string and text that has no escapes. */
@Internal
public final class RawStrings {

	private static final String ESCAPED = "\"\\\b\f\n\r\t";

	private static final String ESCAPE_LETTERS = "\"\\bfnrt";

	private static final int UNICODE_ESCAPE_LENGTH = 6;

	private RawStrings() {
	}

	public static byte[] escape(byte value) {
		int known = ESCAPED.indexOf(value);
		if (known >= 0) {
			return new byte[] { '\\', (byte) ESCAPE_LETTERS.charAt(known) };
		}
		return ((value & 0xFF) < ' ') ? "\\u%04x".formatted(value).getBytes(StandardCharsets.UTF_8) : Bytes.of(value);
	}

	/**
	 * Writes the text that the JSON at {@code at} stands for: one byte or one escape.
	 * @return the offset after it, or the JSON's length if the escape is cut short
	 */
	public static int unescape(byte[] json, int at, ByteArrayOutputStream text) {
		if (json[at] != '\\') {
			text.write(json[at]);
			return at + 1;
		}
		if (at + 1 < json.length && json[at + 1] != 'u') {
			int known = ESCAPE_LETTERS.indexOf(json[at + 1]);
			text.write((known >= 0) ? ESCAPED.charAt(known) : json[at + 1]);
			return at + 2;
		}
		StringBuilder units = new StringBuilder();
		do {
			if (at + UNICODE_ESCAPE_LENGTH > json.length) {
				return json.length;
			}
			String digits = new String(json, at + 2, 4, StandardCharsets.US_ASCII);
			if (!digits.chars().allMatch(HexFormat::isHexDigit)) {
				// The JSON is a fragment that begins inside an escape, or has half a
				// surrogate pair.
				return at + 1;
			}
			units.append((char) HexFormat.fromHexDigits(digits));
			at += UNICODE_ESCAPE_LENGTH;
		}
		while (units.length() == 1 && Character.isHighSurrogate(units.charAt(0)));
		text.writeBytes(units.toString().getBytes(StandardCharsets.UTF_8));
		return at;
	}

}
