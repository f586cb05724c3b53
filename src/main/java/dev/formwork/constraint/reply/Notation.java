package dev.formwork.constraint.reply;

import java.util.Arrays;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * How a model spells a value, translated byte by byte for a matcher that knows only JSON.
 * An instance is an immutable state of that translation.
 */
interface Notation {

	/**
	 * Gives the document the JSON that a symbol stands for, to the letter.
	 * @return the state after it, or null if it may not come here
	 */
	@Nullable Notation read(byte symbol, Document document);

	/**
	 * As {@link #read}, but forgiving of the slips whose meaning is plain. It may rewind
	 * the document over the symbols that were {@link #undecidedSince() undecided}.
	 */
	default @Nullable Notation readAsMeant(byte symbol, Document document) {
		return read(symbol, document);
	}

	/**
	 * Where the symbols begin whose meaning the next ones may change; null if none do.
	 */
	default Document.@Nullable Mark undecidedSince() {
		return null;
	}

	/** This state, with the latest symbols taken to the letter for good. */
	default Notation decided() {
		return this;
	}

	/** This state, in which the open number is to reach the client with no exponent. */
	default Notation withPlainNumber() {
		return this;
	}

	/** Whether the quote that has just closed a string looks like a character of it. */
	default boolean mayReopenString() {
		return false;
	}

	/** Whether it spells JSON's punctuation with far more symbols. */
	default boolean hasTags() {
		return false;
	}

	/** The symbol that ends a string value. */
	byte stringEnd();

	/** Sets {@code allowed} to the tokens that stay within the document, or end it. */
	void allow(Document document, AllowedTokens allowed);

	/** Translates JSON into symbols. An escape that is cut short is left out. */
	Spelling spell(byte[] json);

	/** Spells JSON that must come next, as far as the model has no choice of spelling. */
	default byte[] dictate(byte[] json) {
		return spell(json).symbols();
	}

	/**
	 * Translates symbols that no matcher has seen, as far as JSON's strings go: whatever
	 * is wrong outside them stays as it is.
	 */
	byte[] toJson(byte[] symbols);

	@SuppressWarnings("ArrayRecordComponent")
	record Spelling(byte[] symbols, Notation after) {
	}

	/**
	 * Symbols that were read to the letter, and may yet be read another way. The first is
	 * a string's closing quote, a backslash, a comma or a number's first symbol.
	 *
	 * @param mark the document before them
	 * @param plainNumber whether they are a number that is to lose its exponent
	 */
	@SuppressWarnings("ArrayRecordComponent")
	record Doubt(Document.Mark mark, byte[] symbols, boolean plainNumber) {

		/** A backslash, its letter, and three symbols more to compare with the prompt. */
		private static final int ESCAPE_WITH_CONTEXT = 5;

		static @Nullable Doubt openedBy(byte symbol, Document document) {
			JsonCursor cursor = document.cursor();
			boolean opens = switch (symbol) {
				case '"', '\\' -> cursor.isInText();
				case ',' -> cursor.stringLength() < 0;
				default -> cursor.position() == Position.BEFORE_VALUE && (symbol == '-' || Bytes.isDigit(symbol));
			};
			return opens ? new Doubt(document.mark(), Bytes.of(symbol), false) : null;
		}

		/** Whether the doubt is still open after this symbol, read to the letter. */
		boolean goesOnWith(byte symbol, JsonCursor cursor) {
			return switch (first()) {
				case '"', ',' -> Bytes.isWhitespace(symbol) || (symbol == ',' && !hasComma());
				case '\\' -> cursor.isEscaped()
						|| (this.symbols.length < ESCAPE_WITH_CONTEXT && symbol != '"' && symbol != '\\');
				default -> JsonCursor.isNumberByte(symbol);
			};
		}

		Doubt plus(byte symbol) {
			return new Doubt(this.mark, Bytes.concat(this.symbols, Bytes.of(symbol)), this.plainNumber);
		}

		byte first() {
			return this.symbols[0];
		}

		byte[] afterFirst() {
			return Arrays.copyOfRange(this.symbols, 1, this.symbols.length);
		}

		boolean hasComma() {
			return Bytes.indexOf(this.symbols, ',') >= 0;
		}

		byte[] withoutComma() {
			int comma = Bytes.indexOf(this.symbols, ',');
			return Bytes.concat(Arrays.copyOf(this.symbols, comma),
					Arrays.copyOfRange(this.symbols, comma + 1, this.symbols.length));
		}

	}

}
