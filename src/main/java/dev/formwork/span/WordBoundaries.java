package dev.formwork.span;

import java.lang.Character.UnicodeScript;
import java.util.EnumSet;
import java.util.Set;

import dev.formwork.automaton.Alphabet;

/**
 * Where a span may begin and end. It may not split a word, part a character from its
 * accents, or have whitespace at either end. A word is a run of letters and digits, so
 * "Anna" is a span of "Anna's" and "Ann" is not. In a script that does not mark the ends
 * of its words, every character is a word.
 * <p>
 * Each rule looks only at the two characters around the place. The spans that share a
 * text and the character after it can therefore be judged together.
 */
final class WordBoundaries {

	/** Stands for the character before a text's first, and after its last. */
	static final int EDGE = -1;

	/** Korean has spaces, but attaches its particles to the word before them. */
	private static final Set<UnicodeScript> UNSPACED = EnumSet.of(UnicodeScript.HAN, UnicodeScript.HIRAGANA,
			UnicodeScript.KATAKANA, UnicodeScript.BOPOMOFO, UnicodeScript.HANGUL, UnicodeScript.YI, UnicodeScript.THAI,
			UnicodeScript.LAO, UnicodeScript.KHMER, UnicodeScript.MYANMAR, UnicodeScript.TIBETAN, UnicodeScript.TAI_LE,
			UnicodeScript.NEW_TAI_LUE, UnicodeScript.TAI_THAM, UnicodeScript.JAVANESE, UnicodeScript.BALINESE);

	/** Thai, the first of those scripts, begins here. */
	private static final int FIRST_UNSPACED = 0x0E00;

	private WordBoundaries() {
	}

	static boolean mayBegin(int before, int first) {
		return isVisible(first) && isBoundary(before, first);
	}

	static boolean mayEnd(int last, int after) {
		return isVisible(last) && isBoundary(last, after);
	}

	private static boolean isBoundary(int before, int after) {
		return !isVisible(before) || after == EDGE || !(isMark(after) || (isInWord(before) && isInWord(after)));
	}

	private static boolean isVisible(int c) {
		return c != EDGE && !Alphabet.isSurrogate(c) && !Character.isWhitespace(c) && !Character.isSpaceChar(c);
	}

	private static boolean isInWord(int c) {
		if (!Character.isLetterOrDigit(c) && !isMark(c)) {
			return false;
		}
		if (c < FIRST_UNSPACED) {
			return true;
		}
		// The letters and marks of no one script include the long vowel of Japanese and
		// the selector that follows many emoji.
		UnicodeScript script = UnicodeScript.of(c);
		return Character.isDigit(c)
				|| !(UNSPACED.contains(script) || script == UnicodeScript.COMMON || script == UnicodeScript.INHERITED);
	}

	private static boolean isMark(int c) {
		int type = Character.getType(c);
		return type == Character.NON_SPACING_MARK || type == Character.COMBINING_SPACING_MARK
				|| type == Character.ENCLOSING_MARK;
	}

}
