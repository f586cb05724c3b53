package dev.formwork.constraint.conflict;

import java.util.function.UnaryOperator;

import dev.formwork.constraint.conflict.WantedValue.Kind;
import dev.formwork.support.Internal;

/**
 * A step at which the mask forbade the token that the model clearly wanted, in a value or
 * between an array's items. It is no verdict: a forbidden {@code .} after {@code 7} may
 * begin {@code 7.5}, which is another value, or {@code 7.0}, which is not.
 *
 * @param position how many tokens the reply had before the step
 * @param token the one that the model wanted
 * @param probability what the mask removed at the step
 * @param call the index of the call whose arguments were being written, or -1
 * @param pointer the value's, or the array's
 * @param items for a conflict over an array's length, its items so far
 * @param json given the symbols that follow the token, what the model wanted as JSON
 * text, which may be malformed. It starts at the value, or after the array's last item.
 */
@Internal
public record Conflict(int position, int token, double probability, int call, String pointer, Site site, int items,
		UnaryOperator<byte[]> json) {

	/** How far the model is followed past a conflict. */
	public static final int LOOKAHEAD_TOKENS = 32;

	/** Whether these symbols after the token finish what the model wanted. */
	public boolean isWholeWith(byte[] symbols) {
		WantedValue wanted = wanted(symbols);
		return wanted.whole()
				|| (this.site == Site.OPENING_QUOTE && wanted.kind() != Kind.WORD && wanted.kind() != Kind.NOTHING);
	}

	WantedValue wanted(byte[] symbols) {
		WantedValueReader reader = new WantedValueReader(this.json.apply(symbols));
		return (this.site == Site.LENGTH) ? reader.readAfterItem() : reader.readValue(this.site == Site.ITEM);
	}

	/** What the token was about. */
	public enum Site {

		/** A scalar that is the whole reply, of which nothing has been written. */
		START_OF_REPLY,

		/**
		 * Whether a value is a string, where its quote came in one token with the colon.
		 */
		OPENING_QUOTE,

		/** A value in an array. */
		ITEM,

		/** Any other value. */
		VALUE,

		/** Whether an array ends or goes on. */
		LENGTH

	}

}
