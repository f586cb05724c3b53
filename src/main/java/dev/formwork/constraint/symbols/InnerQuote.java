package dev.formwork.constraint.symbols;

import java.util.stream.IntStream;

import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;

/**
 * Decides whether an unescaped quote in a JSON string is the string's end or one of its
 * characters. The end is the default, because models also follow a finished string with a
 * comment or with a member that the schema forbids, and neither belongs in the value.
 *
 * @param before the cursor just before the quote
 * @param afterRawQuote whether the model has left an earlier quote of the string
 * unescaped. One that escapes its quotes is taken at its word for as long as it writes
 * JSON.
 */
@Internal
public record InnerQuote(JsonCursor before, PromptText prompt, boolean afterRawQuote) {

	/** Quotations are counted this far back, so that a long string stays cheap. */
	private static final int LOOK_BACK = 2048;

	/** A word's last letter, perhaps a colon or a comma, and a space. */
	private static final int WORD_AND_GAP = 3;

	/** Whether the quote looks like a character even before anything follows it. */
	public boolean isPossible() {
		return this.before.stringLength() == 0 || followsGap() || closesQuotation()
				|| this.prompt.hasUnpairedQuoteAfter(this.before, Bytes.NONE);
	}

	/**
	 * Whether the quote is a character, given what came after it.
	 * @param following the symbols after the quote: whitespace, at most one comma, and
	 * the symbol that decides
	 * @param refused whether the matcher refuses that last symbol after a closed string
	 */
	public boolean isCharacter(byte[] following, boolean refused) {
		byte last = following[following.length - 1];
		if (last == '}' || last == ']' || Lexicon.isMarker(last)) {
			return false;
		}
		if (closesQuotation()) {
			if (!this.afterRawQuote && (!refused || last == ',' || last == '"')) {
				return false;
			}
			boolean breaksLine = Bytes.indexOf(following, '\n') >= 0;
			return (refused && !breaksLine) || this.prompt.hasQuoteAfter(this.before, following);
		}
		boolean touchesText = following.length == 1
				&& (isWordByte(last) || (followsGap() && !Bytes.isWhitespace(last) && last != ','));
		return refused && (touchesText || this.prompt.hasUnpairedQuoteAfter(this.before, following));
	}

	/**
	 * Whether a quote that ends the string also closes a quotation in it. A model that
	 * copies {@code say "go"} often writes one quote for both.
	 */
	public boolean isAlsoLastCharacter() {
		return this.afterRawQuote && closesQuotation() && this.prompt.hasQuoteAfter(this.before, Bytes.NONE);
	}

	/**
	 * What the prompt goes on with, if the quote is plainly a copy of one that opens a
	 * quotation there. No value is meant to end with the space in {@code Press "Save"}. A
	 * separator such as {@code ", "} is, and so is code such as {@code print(}.
	 */
	public byte[] copiedQuotation() {
		byte[] end = this.before.tail(WORD_AND_GAP);
		boolean followsWord = this.before.lastByte() == ' '
				&& IntStream.range(0, end.length).anyMatch((i) -> isWordByte(end[i]));
		return (followsWord && !closesQuotation()) ? this.prompt.quotationAfter(this.before) : Bytes.NONE;
	}

	/** Whether the quote stands where a quotation would open. */
	private boolean followsGap() {
		return " ([{=".indexOf(this.before.lastByte()) >= 0;
	}

	/** A quote after a digit opens no quotation: it stands for inches or seconds. */
	private boolean closesQuotation() {
		byte[] json = this.before.tail(LOOK_BACK);
		boolean open = false;
		for (int i = 2; i < json.length; i++) {
			if (json[i] == '"') {
				open = !open && !Bytes.isDigit(json[i - 2]);
			}
		}
		return open;
	}

	private static boolean isWordByte(byte value) {
		return value < 0 || Character.isLetterOrDigit(value);
	}

}
