package dev.formwork.constraint.confidence;

import dev.formwork.constraint.symbols.Lexicon;

/** Compares the symbols in which a model writes values. */
final class Spellings {

	private Spellings() {
	}

	/** Letter case and the choice between a space and an underscore change no value. */
	static boolean same(byte one, byte other) {
		return fold(one) == fold(other);
	}

	private static int fold(byte symbol) {
		return (symbol == '_') ? ' ' : (symbol >= 'A' && symbol <= 'Z') ? symbol + ('a' - 'A') : symbol;
	}

	/** Whether the symbol opens or closes a string, in JSON or in another notation. */
	static boolean isQuote(byte symbol) {
		return symbol == '"' || Lexicon.isMarker(symbol);
	}

}
