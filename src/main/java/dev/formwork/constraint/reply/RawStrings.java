package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.grammar.Matcher;
import dev.formwork.support.Bytes;

/** Translates between the inside of a JSON string and text that has no escapes. */
final class RawStrings {

	private static final String ESCAPED = "\"\\\b\f\n\r\t";

	private static final String ESCAPE_LETTERS = "\"\\bfnrt";

	private static final int UNICODE_ESCAPE_LENGTH = 6;

	private RawStrings() {
	}

	static byte[] escape(byte value) {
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
	static int unescape(byte[] json, int at, ByteArrayOutputStream text) {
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

	/**
	 * Most tokens mean the same with and without escapes, so the matcher's own mask
	 * answers for them. The few others are tried one by one.
	 * @param inString the matcher, standing inside the string
	 */
	static void allow(Matcher inString, Document document, AllowedTokens allowed) {
		allowed.setTo(inString);
		allowed.retain(document.lexicon().verbatim());
		document.addReadable(document.lexicon().notVerbatim(), allowed);
	}

}
