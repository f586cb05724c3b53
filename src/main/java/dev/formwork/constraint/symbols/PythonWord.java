package dev.formwork.constraint.symbols;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/** Python's spellings of JSON's words, which some models write in their calls. */
@Internal
public enum PythonWord {

	TRUE("True", "true"), FALSE("False", "false"), NONE("None", "null");

	private final String spelling;

	private final String json;

	PythonWord(String spelling, String json) {
		this.spelling = spelling;
		this.json = json;
	}

	public static @Nullable PythonWord startingWith(byte symbol) {
		return Arrays.stream(values()).filter((word) -> word.spelling.charAt(0) == symbol).findFirst().orElse(null);
	}

	/** The word that stands whole at this offset, if one does. */
	public static @Nullable PythonWord at(byte[] symbols, int offset) {
		PythonWord word = (offset < symbols.length) ? startingWith(symbols[offset]) : null;
		if (word == null) {
			return null;
		}
		byte[] whole = word.spelling.getBytes(StandardCharsets.US_ASCII);
		int end = Math.min(symbols.length, offset + whole.length);
		return Arrays.equals(symbols, offset, end, whole, 0, whole.length) ? word : null;
	}

	/** The letters after the first. */
	public String rest() {
		return this.spelling.substring(1);
	}

	public String json() {
		return this.json;
	}

}
