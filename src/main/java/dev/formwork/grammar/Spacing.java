package dev.formwork.grammar;

/**
 * Where a document has whitespace.
 *
 * @param maxRun how much may come between two JSON lexemes
 * @param afterSeparators whether one space must follow each comma and colon
 */
record Spacing(int maxRun, boolean afterSeparators) {

	static Spacing of(GrammarOptions options) {
		return new Spacing((options.whitespace() == GrammarOptions.Whitespace.FLEXIBLE) ? options.maxWhitespace() : 0,
				options.whitespace() == GrammarOptions.Whitespace.SPACED);
	}

	/** The length of a comma or a colon, with its space if it has one. */
	int separatorLength() {
		return afterSeparators ? 2 : 1;
	}

	ParseState afterSeparator(Boundary next) {
		return afterSeparators ? new BeforeSpace(next) : next;
	}

}
