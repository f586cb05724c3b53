package dev.formwork.grammar;

import java.util.List;

import dev.formwork.support.Texts;

/** Words for what may come next. */
final class Phrases {

	/** More options than this are cut short. */
	static final int MOST_OPTIONS = 6;

	private static final int LONGEST_WORD = 40;

	private Phrases() {
	}

	static String either(List<String> options) {
		if (options.size() > MOST_OPTIONS + 1) {
			return String.join(", ", options.subList(0, MOST_OPTIONS)) + " or others";
		}
		return (options.size() <= 1) ? String.join("", options)
				: String.join(", ", options.subList(0, options.size() - 1)) + " or " + options.getLast();
	}

	static String quoted(String word) {
		return "\"" + Texts.keepStart(word, LONGEST_WORD) + "\"";
	}

}
