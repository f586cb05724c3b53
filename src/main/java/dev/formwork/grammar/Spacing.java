package dev.formwork.grammar;

/**
 * The whitespace that a document has.
 *
 * @param maxRun how much may come between two JSON tokens
 * @param afterSeparators whether one space must follow each comma and colon
 */
record Spacing(int maxRun, boolean afterSeparators) {

	static Spacing of(GrammarOptions options) {
		return new Spacing((options.whitespace() == GrammarOptions.Whitespace.FLEXIBLE) ? options.maxWhitespace() : 0,
				options.whitespace() == GrammarOptions.Whitespace.SPACED);
	}

	static boolean isWhitespace(int b) {
		return b == ' ' || b == '\n' || b == '\t' || b == '\r';
	}

	/** Of a comma or a colon, with its space. */
	int separatorLength() {
		return afterSeparators ? 2 : 1;
	}

	ParseState afterSeparator(Boundary next) {
		return afterSeparators ? new BeforeSpace(next) : next;
	}

}
