package dev.formwork.constraint.conflict;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

import dev.formwork.constraint.conflict.WantedValue.Kind;

/**
 * Reads one value from what a model wrote with no mask. A JSON parser will not do, since
 * the text may stop anywhere, and is of interest just where it is not JSON:
 * {@code 1,250}, {@code 'red'}, {@code None}, {@code "a "b" c"}.
 */
final class WantedValueReader {

	/** Stands for the end of the sequence, and for any other marker. */
	private static final char MARKER = 0;

	private static final int FIRST_MARKER = 0xF5;

	private static final String ESCAPE_LETTERS = "\"'\\/bfnrt";

	private static final String ESCAPED = "\"'\\/\b\f\n\r\t";

	private final String text;

	private int at;

	WantedValueReader(byte[] json) {
		byte[] bytes = json.clone();
		for (int i = 0; i < bytes.length; i++) {
			bytes[i] = ((bytes[i] & 0xFF) >= FIRST_MARKER) ? (byte) MARKER : bytes[i];
		}
		// A character that is cut short would count as a difference.
		this.text = new String(bytes, StandardCharsets.UTF_8).replaceFirst("\uFFFD$", "");
	}

	/** The item after a comma, or nothing if the array ends. */
	WantedValue readAfterItem() {
		skipWhitespace();
		this.at += has(",") ? 1 : 0;
		return readValue(true);
	}

	WantedValue readValue(boolean inArray) {
		skipWhitespace();
		if (isOver() || has(",]}" + MARKER)) {
			return new WantedValue(Kind.NOTHING, "", !isOver());
		}
		return has("\"'") ? readString() : has("[{") ? readContainer() : readWord(inArray);
	}

	private WantedValue readString() {
		char quote = this.text.charAt(this.at++);
		StringBuilder string = new StringBuilder();
		while (!isOver()) {
			char next = this.text.charAt(this.at++);
			if (next == MARKER || (next == quote && endsString(string))) {
				return new WantedValue(Kind.STRING, string.toString(), true);
			}
			if (next == '\\') {
				readEscape(string);
			}
			else if (next != quote || !this.text.substring(this.at).isBlank()) {
				string.append(next);
			}
		}
		return new WantedValue(Kind.STRING, string.toString(), false);
	}

	/** Whether JSON's syntax goes on after the quote that has just been read. */
	private boolean endsString(CharSequence string) {
		int next = this.at;
		while (next < this.text.length() && this.text.charAt(next) == ' ') {
			next++;
		}
		if (next == this.text.length()) {
			boolean inQuotation = string.chars().filter((c) -> c == '"').count() % 2 == 1;
			return !inQuotation && !string.isEmpty() && string.charAt(string.length() - 1) != ' ' && next == this.at;
		}
		return (",:]}/\r\n" + MARKER).indexOf(this.text.charAt(next)) >= 0;
	}

	private void readEscape(StringBuilder string) {
		if (has(ESCAPE_LETTERS)) {
			string.append(ESCAPED.charAt(ESCAPE_LETTERS.indexOf(this.text.charAt(this.at++))));
			return;
		}
		int end = this.at + (has("u") ? 1 : 0);
		while (end > this.at && end < Math.min(this.at + 5, this.text.length())
				&& HexFormat.isHexDigit(this.text.charAt(end))) {
			end++;
		}
		if (end == this.at + 5) {
			string.append((char) HexFormat.fromHexDigits(this.text, this.at + 1, end));
			this.at = end;
		}
		else if (end == this.text.length()) {
			this.at = end;
		}
		else {
			string.append('\\');
		}
	}

	/** Outside an array, a comma between two digits is part of a number. */
	private WantedValue readWord(boolean inArray) {
		int start = this.at;
		for (int depth = 0; !isOver() && !has("\r\n" + MARKER) && !this.text.startsWith(" //", this.at); this.at++) {
			depth += has("[{") ? 1 : has("]}") ? -1 : 0;
			boolean mayGroup = !inArray && this.at > start && Character.isDigit(this.text.charAt(this.at - 1));
			if (has(",") && mayGroup && this.at + 1 == this.text.length()) {
				return new WantedValue(Kind.WORD, this.text.substring(start, this.at), false);
			}
			if (depth < 0 || (has(",") && !(mayGroup && Character.isDigit(this.text.charAt(this.at + 1))))) {
				break;
			}
		}
		return new WantedValue(Kind.WORD, this.text.substring(start, this.at).strip(), !isOver());
	}

	private WantedValue readContainer() {
		int start = this.at;
		List<WantedValue> scalars = new ArrayList<>();
		int depth = 0;
		do {
			if (has("\"'")) {
				scalars.add(readString());
			}
			else if (has("[{]},: \t\r\n/")) {
				depth += has("[{") ? 1 : has("]}") ? -1 : 0;
				if (has(":") && !scalars.isEmpty()) {
					scalars.removeLast();
				}
				this.at++;
			}
			else {
				scalars.add(readWordOrKey());
			}
		}
		while (depth > 0 && !isOver() && !has(String.valueOf(MARKER)));
		boolean whole = depth == 0 || !isOver();
		if (!whole && !scalars.isEmpty()) {
			// It may be a key, or half a value.
			scalars.removeLast();
		}
		return new WantedValue(Kind.CONTAINER, this.text.substring(start, this.at), scalars, whole);
	}

	private WantedValue readWordOrKey() {
		int start = this.at;
		while (!isOver() && !has(",:]}\r\n" + MARKER)) {
			this.at++;
		}
		return new WantedValue(Kind.WORD, this.text.substring(start, this.at).strip(), true);
	}

	private void skipWhitespace() {
		while (has(" \t\r\n")) {
			this.at++;
		}
	}

	private boolean has(String anyOf) {
		return !isOver() && anyOf.indexOf(this.text.charAt(this.at)) >= 0;
	}

	private boolean isOver() {
		return this.at >= this.text.length();
	}

}
