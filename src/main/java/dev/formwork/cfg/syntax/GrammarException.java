package dev.formwork.cfg.syntax;

import java.util.Locale;

import dev.formwork.support.Internal;
import dev.formwork.support.Texts;

/** Refuses a grammar, and says where in its text the cause lies. */
@Internal
public final class GrammarException extends RuntimeException {

	private static final int LONGEST_NAME = 100;

	private static final int KEPT_AT_EACH_END = 300;

	private final Kind kind;

	/** For a cause that has no one place. */
	public GrammarException(Kind kind, String reason) {
		this(kind, "", reason);
	}

	/**
	 * @param offset into the grammar's text. Lines and columns count from 1, the columns
	 * in code points.
	 * @param rule the one that is being defined there, or empty
	 */
	public GrammarException(Kind kind, String text, int offset, String rule, String reason) {
		this(kind, " at " + place(text, offset) + (rule.isEmpty() ? "" : ", in the rule " + quote(rule)), reason);
	}

	private GrammarException(Kind kind, String where, String reason) {
		super("The grammar " + kind.verdict + where + ": " + Texts.keepBothEnds(reason, KEPT_AT_EACH_END) + ".", null,
				false, false);
		this.kind = kind;
	}

	/** As in "line 3, column 7". */
	public static String place(String text, int offset) {
		String[] lines = text.substring(0, offset).split("\r\n|\r|\n", -1);
		String last = lines[lines.length - 1];
		return "line " + lines.length + ", column " + (1 + last.codePointCount(0, last.length()));
	}

	public static String quote(String name) {
		return "'" + Texts.keepChars(name, LONGEST_NAME, "...") + "'";
	}

	public Kind kind() {
		return this.kind;
	}

	public enum Kind {

		INVALID("is invalid"), UNSATISFIABLE("has a dead end"), UNSUPPORTED("uses a feature that is not offered"),
		TOO_COMPLEX("is too complex");

		private final String verdict;

		Kind(String verdict) {
			this.verdict = verdict;
		}

		/** The error code that clients see. */
		public String code() {
			return "grammar_" + name().toLowerCase(Locale.ROOT);
		}

	}

}
