package dev.formwork.constraint.reply;

import java.util.Arrays;

import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Symbols that were read to the letter, and may yet be read another way. The first is a
 * string's closing quote, a backslash, a comma or a number's first symbol.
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
			case '\\' ->
				cursor.isEscaped() || (this.symbols.length < ESCAPE_WITH_CONTEXT && symbol != '"' && symbol != '\\');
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
