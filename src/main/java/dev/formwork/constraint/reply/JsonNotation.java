package dev.formwork.constraint.reply;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.symbols.InnerQuote;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.PromptText;
import dev.formwork.constraint.symbols.RawStrings;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * JSON as models write it, which is not always JSON.
 * <p>
 * Asked to copy {@code Press "Save"}, a model often leaves the quotes unescaped. Read to
 * the letter, its first quote ends the string, the mask forbids {@code Save}, and the
 * value is {@code Press }. Only the symbols after a quote show what it was, so the quote
 * opens a {@link Doubt}: it is read to the letter, its JSON is held back, and a mark is
 * kept. If {@code Save} comes next, {@link #readAsMeant} rewinds to the mark and writes
 * {@code \"Save}. The model's context keeps its own spelling, the client gets valid JSON,
 * and the matcher has accepted every byte that the client gets.
 * <p>
 * These slips are mended in the same way, where the schema allows the result:
 * <ul>
 * <li>a backslash that is no escape, or that the prompt has too, as in {@code C:\notes};
 * <li>a raw line break or tab in a string;
 * <li>a number's leading zeros, and thousands separators that the prompt has too;
 * <li>a comma before a closing bracket.
 * </ul>
 * A {@code null} that the schema refuses may decline an {@link OptionalMember}.
 *
 * @param rawBackslashes whether the open string has had a backslash that was no escape
 * @param rawQuotes whether it has had a quote that the model did not escape
 */
record JsonNotation(PromptText prompt, @Nullable Doubt doubt, boolean rawBackslashes, boolean rawQuotes,
		OptionalMember member) implements Notation {

	private static final byte[] ESCAPED_QUOTE = { '\\', '"' };

	private static final byte[] ESCAPED_BACKSLASH = { '\\', '\\' };

	private static final String ESCAPE_LETTERS = "\"\\/bfnrtu";

	static JsonNotation start(PromptText prompt, OptionalMember member) {
		return new JsonNotation(prompt, null, false, false, member);
	}

	@Override
	public @Nullable JsonNotation read(byte symbol, Document document) {
		JsonCursor cursor = document.cursor();
		Doubt doubt = (this.doubt != null && this.doubt.goesOnWith(symbol, cursor)) ? this.doubt.plus(symbol)
				: Doubt.openedBy(symbol, document);
		OptionalMember member = this.member.after(symbol, document);
		if (Lexicon.isMarker(symbol) || !document.write(Bytes.of(symbol))) {
			return null;
		}
		if (cursor.position() == Position.BEFORE_VALUE) {
			return new JsonNotation(this.prompt, doubt, false, false, member);
		}
		return (doubt == null && this.doubt == null && member.start() == null && this.member.start() == null) ? this
				: with(doubt, member);
	}

	@Override
	public @Nullable Notation readAsMeant(byte symbol, Document document) {
		JsonNotation mended = mend(symbol, document);
		return (mended != null) ? mended : this.member.decline(symbol, document, this);
	}

	private @Nullable JsonNotation mend(byte symbol, Document document) {
		Doubt doubt = this.doubt;
		JsonNotation after = (doubt == null) ? null : switch (doubt.first()) {
			case '"' -> rereadQuote(doubt, symbol, document);
			case '\\' -> rereadBackslash(doubt, symbol, document);
			case ',' -> rereadComma(doubt, symbol, document);
			default -> rereadNumber(doubt, symbol, document);
		};
		after = (after != null) ? after : read(symbol, document);
		return (after != null) ? after : mendRefused(symbol, document);
	}

	private @Nullable JsonNotation mendRefused(byte symbol, Document document) {
		JsonCursor cursor = document.cursor();
		if (cursor.isInText() && (symbol == '\n' || symbol == '\r' || symbol == '\t')) {
			return document.write(RawStrings.escape(symbol)) ? decided() : null;
		}
		return (symbol == ',' && isThousandsSeparator(cursor)) ? this : null;
	}

	private @Nullable JsonNotation rereadQuote(Doubt doubt, byte symbol, Document document) {
		byte[] following = Bytes.concat(doubt.afterFirst(), Bytes.of(symbol));
		InnerQuote quote = quoteIn(doubt);
		boolean refused = !document.accepts(Bytes.of(symbol));
		if (!refused && doubt.goesOnWith(symbol, document.cursor())) {
			return null;
		}
		if (quote.isCharacter(following, refused)) {
			return new JsonNotation(this.prompt, null, this.rawBackslashes, true, this.member).reread(doubt,
					ESCAPED_QUOTE, following, document);
		}
		if (quote.isAlsoLastCharacter()) {
			Document.Mark before = document.mark();
			JsonNotation closed = reread(doubt, ESCAPED_QUOTE, doubt.symbols(), document);
			if (closed == null) {
				return null;
			}
			// The end of the sequence is for the document to take.
			JsonNotation after = closed.decided().read(symbol, document);
			if (after != null || symbol == Lexicon.END) {
				return after;
			}
			document.rewind(before);
		}
		return rereadComma(doubt, symbol, document);
	}

	private InnerQuote quoteIn(Doubt doubt) {
		return new InnerQuote(doubt.mark().cursor(), this.prompt, this.rawQuotes);
	}

	private @Nullable JsonNotation rereadComma(Doubt doubt, byte symbol, Document document) {
		if (doubt.hasComma() && (symbol == '}' || symbol == ']')) {
			return reread(doubt, doubt.withoutComma(), Bytes.of(symbol), document);
		}
		boolean groups = doubt.symbols().length == 1 && Bytes.isDigit(symbol)
				&& isThousandsSeparator(doubt.mark().cursor());
		return groups ? reread(doubt, Bytes.NONE, Bytes.of(symbol), document) : null;
	}

	private @Nullable JsonNotation rereadNumber(Doubt doubt, byte symbol, Document document) {
		String number = new String(doubt.symbols(), StandardCharsets.US_ASCII);
		if (Bytes.isDigit(symbol) && (number.equals("0") || number.equals("-0"))) {
			byte[] sign = Arrays.copyOf(doubt.symbols(), number.length() - 1);
			return reread(doubt, Bytes.NONE, Bytes.concat(sign, Bytes.of(symbol)), document);
		}
		if (!doubt.plainNumber() || JsonCursor.isNumberByte(symbol) || !document.canEndScalar()) {
			return null;
		}
		// The client gets 8.7 for the 87e-1 that a maximum of 10 made of 87.
		String plain = new BigDecimal(number).stripTrailingZeros().toPlainString();
		JsonNotation after = reread(doubt, Bytes.NONE, plain.getBytes(StandardCharsets.US_ASCII), document);
		return (after != null) ? after.read(symbol, document) : null;
	}

	/** Never in an array, where {@code 1,250} may well be two items. */
	private boolean isThousandsSeparator(JsonCursor beforeComma) {
		return beforeComma.position() == Position.IN_NUMBER && !beforeComma.isInArray()
				&& this.prompt.groupsThousandsAfter(beforeComma.text());
	}

	private @Nullable JsonNotation rereadBackslash(Doubt doubt, byte symbol, Document document) {
		byte[] following = Bytes.concat(doubt.afterFirst(), Bytes.of(symbol));
		boolean refused = !document.accepts(Bytes.of(symbol));
		// An escape that only the schema refuses is still an escape.
		boolean breaksEscape = (following.length == 1) ? ESCAPE_LETTERS.indexOf(symbol) < 0
				: following[0] == 'u' && !HexFormat.isHexDigit(symbol);
		JsonCursor before = doubt.mark().cursor();
		if (following.length == 1 && symbol == '\'' && !this.prompt.hasBackslashBefore(before, symbol)) {
			// Python's and JavaScript's escape for an apostrophe.
			return reread(doubt, Bytes.NONE, following, document);
		}
		boolean isCharacter;
		if (breaksEscape) {
			isCharacter = !Lexicon.isMarker(symbol);
		}
		else if (following[0] == '"') {
			isCharacter = following.length == 1 && this.prompt.endsWithBackslashAfter(before);
		}
		else {
			boolean decides = refused || !doubt.goesOnWith(symbol, document.cursor());
			isCharacter = decides && this.prompt.favoursBackslash(before, following, this.rawBackslashes);
		}
		if (!isCharacter) {
			return null;
		}
		JsonNotation raw = new JsonNotation(this.prompt, null, true, this.rawQuotes, this.member);
		// Read as a character, the second of two backslashes opens no escape either.
		return (following[0] != '\\') ? raw.reread(doubt, ESCAPED_BACKSLASH, following, document)
				: raw.reread(doubt, Bytes.concat(ESCAPED_BACKSLASH, ESCAPED_BACKSLASH),
						Arrays.copyOfRange(following, 1, following.length), document);
	}

	/**
	 * Goes back to where the doubt began, writes {@code json}, and reads {@code symbols}.
	 * @return null, with the document as it was, if the schema does not allow that
	 */
	private @Nullable JsonNotation reread(Doubt doubt, byte[] json, byte[] symbols, Document document) {
		Document.Mark before = document.mark();
		document.rewind(doubt.mark());
		JsonNotation after = document.write(json) ? decided() : null;
		for (int i = 0; i < symbols.length && after != null; i++) {
			after = after.mend(symbols[i], document);
		}
		if (after == null) {
			document.rewind(before);
		}
		return after;
	}

	@Override
	public Document.@Nullable Mark undecidedSince() {
		return (this.doubt != null) ? this.doubt.mark() : this.member.start();
	}

	@Override
	public JsonNotation decided() {
		return with(null, this.member.kept());
	}

	JsonNotation with(OptionalMember member) {
		return with(this.doubt, member);
	}

	private JsonNotation with(@Nullable Doubt doubt, OptionalMember member) {
		return new JsonNotation(this.prompt, doubt, this.rawBackslashes, this.rawQuotes, member);
	}

	@Override
	public JsonNotation withPlainNumber() {
		Doubt doubt = this.doubt;
		return (doubt == null) ? this : with(new Doubt(doubt.mark(), doubt.symbols(), true), this.member);
	}

	@Override
	public boolean mayReopenString() {
		return this.doubt != null && this.doubt.first() == '"' && quoteIn(this.doubt).isPossible();
	}

	/**
	 * The doubt that ended a value, if this refused symbol shows that the model meant the
	 * value to go on. Else null.
	 */
	@Nullable Doubt valueGoingOnWith(byte refused) {
		Doubt doubt = this.doubt;
		if (doubt == null) {
			return null;
		}
		JsonCursor before = doubt.mark().cursor();
		boolean goesOn = switch (doubt.first()) {
			case '"' -> quoteIn(doubt).isCharacter(Bytes.concat(doubt.afterFirst(), Bytes.of(refused)), true);
			case ',' -> doubt.symbols().length == 1 && before.position() == Position.IN_NUMBER && !before.isInArray()
					&& Bytes.isDigit(refused);
			default -> false;
		};
		return goesOn ? doubt : null;
	}

	/**
	 * See {@link InnerQuote#copiedQuotation()}, for a quote that is the latest symbol.
	 */
	byte[] copiedQuotation() {
		return (this.doubt != null && this.doubt.first() == '"' && this.doubt.symbols().length == 1)
				? quoteIn(this.doubt).copiedQuotation() : Bytes.NONE;
	}

	@Override
	public byte stringEnd() {
		return '"';
	}

	@Override
	public void allow(Document document, AllowedTokens allowed) {
		allowed.setTo(document.matcher());
		// Some markers have bytes, which to the matcher are text like any other.
		allowed.retain(document.lexicon().text());
		if (document.matcher().canEnd()) {
			for (int token : document.lexicon().endTokens()) {
				allowed.add(token);
			}
		}
	}

	@Override
	public Spelling spell(byte[] json) {
		return new Spelling(json, this);
	}

	@Override
	public byte[] dictate(byte[] json) {
		return this.member.beforeChoice(json);
	}

	@Override
	public byte[] toJson(byte[] symbols) {
		return symbols;
	}

}
