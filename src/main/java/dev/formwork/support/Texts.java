package dev.formwork.support;

/**
 * Shortens text that is quoted in an error, a log or a page. Text within the bound comes
 * back as it is, and a cut never splits a surrogate pair.
 */
@Internal
public final class Texts {

	public static final String ELLIPSIS = "…";

	private Texts() {
	}

	/** With 3, "abcdefg" gives "abc…". */
	public static String keepStart(String text, int codePoints) {
		return fits(text, codePoints) ? text : start(text, codePoints) + ELLIPSIS;
	}

	/** With 3, "abcdefg" gives "…efg". */
	public static String keepEnd(String text, int codePoints) {
		return fits(text, codePoints) ? text : ELLIPSIS + end(text, codePoints);
	}

	/** With 3, "abcdefg" gives "abc…efg". */
	public static String keepBothEnds(String text, int codePointsEach) {
		return fits(text, 2 * codePointsEach) ? text
				: start(text, codePointsEach) + ELLIPSIS + end(text, codePointsEach);
	}

	/**
	 * As {@link #keepStart}, for a bound on {@link String#length()}.
	 * @param mark is appended if the text was cut
	 */
	public static String keepChars(String text, int chars, String mark) {
		if (text.length() <= chars) {
			return text;
		}
		return text.substring(0, Character.isLowSurrogate(text.charAt(chars)) ? chars - 1 : chars) + mark;
	}

	private static boolean fits(String text, int codePoints) {
		return text.codePointCount(0, text.length()) <= codePoints;
	}

	private static String start(String text, int codePoints) {
		return text.substring(0, text.offsetByCodePoints(0, codePoints));
	}

	private static String end(String text, int codePoints) {
		return text.substring(text.offsetByCodePoints(text.length(), -codePoints));
	}

}
