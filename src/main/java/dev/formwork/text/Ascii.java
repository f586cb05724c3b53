package dev.formwork.text;

import dev.formwork.support.Internal;

/** Classes of bytes, as JSON defines them. A byte may be passed signed or unsigned. */
@Internal
public final class Ascii {

	private Ascii() {
	}

	/** A space, a line feed, a tab or a carriage return. */
	public static boolean isWhitespace(int b) {
		return b == ' ' || b == '\n' || b == '\t' || b == '\r';
	}

	public static boolean isDigit(int b) {
		return b >= '0' && b <= '9';
	}

}
