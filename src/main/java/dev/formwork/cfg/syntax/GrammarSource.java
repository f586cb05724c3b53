package dev.formwork.cfg.syntax;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import dev.formwork.support.Internal;

/** A grammar as it was sent. */
@Internal
public record GrammarSource(Syntax syntax, String text) {

	/**
	 * Comments, and then a directive or the start of a definition with a single colon.
	 */
	private static final Pattern LARK_START = Pattern
		.compile("\\uFEFF?(?:\\s++|(?:#|//).*+)*+(?:%|[?!]?[\\w-]++(?:\\.-?\\d++|\\[.*?]|\\{.*?})?[ \\t]*+:(?!:|=))");

	/** For a field that takes either syntax. */
	public static GrammarSource detect(String text) {
		return new GrammarSource(LARK_START.matcher(text).lookingAt() ? Syntax.LARK : Syntax.GBNF, text);
	}

	/**
	 * Reads the rules, at the cost of the current budget.
	 * @param maxDepth how deep parentheses may nest
	 * @throws GrammarException if the text is no grammar in this syntax
	 */
	public RuleSet read(int maxDepth) {
		Cursor cursor = new Cursor(this.text, maxDepth);
		return switch (this.syntax) {
			case GBNF -> new GbnfReader(cursor).read();
			case LARK -> new LarkReader(cursor).read();
			case REGEX -> new RuleSet(this.text, "pattern",
					Map.of("pattern",
							new RuleSet.Rule("pattern", LarkReader.pattern(this.text, "", 0, cursor), 0, false)),
					List.of());
		};
	}

	public enum Syntax {

		GBNF("GBNF grammar"), LARK("Lark grammar"), REGEX("regular expression");

		private final String noun;

		Syntax(String noun) {
			this.noun = noun;
		}

		/** What a text in this syntax is called. */
		public String noun() {
			return this.noun;
		}

	}

}
