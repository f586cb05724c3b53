package dev.formwork.constraint.reply;

import java.util.Arrays;

import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;

/**
 * Jump-forward decoding: finds the tokens that the grammar dictates, so that the model
 * need not be asked for them one by one.
 * <p>
 * The grammar dictates bytes, and those do not always end at a token's boundary. After
 * the key {@code name} a quote must come, but the model has only ever seen that quote as
 * part of a longer token such as {@code ":}. Forcing a lone {@code "} would give it a
 * context that it was not trained on. So the bytes are tokenized as the tokenizer would,
 * and the last tokens are withheld if a longer allowed token could begin among them.
 *
 * @param tokens those to write
 * @param withheld the first token that is left to the model, or -1
 */
@SuppressWarnings("ArrayRecordComponent")
record ForcedTokens(int[] tokens, int withheld) {

	private static final ForcedTokens NONE = new ForcedTokens(new int[0], -1);

	/** A token that spans the end of the forced bytes starts within this many tokens. */
	private static final int LOOK_BACK = 4;

	/** A long constant is forced in several goes, so that each stays cheap. */
	private static final int LONGEST_RUN = 1024;

	/**
	 * @param previous the token before, or -1 if the reply has none yet
	 */
	static ForcedTokens after(Phase phase, int previous, Lexicon lexicon) {
		byte[] forced = Bytes.NONE;
		Phase after = phase;
		for (byte[] more = phase.forced(); more.length > 0 && forced.length < LONGEST_RUN; more = after.forced()) {
			more = wholeCharacters(more);
			Phase next = after.copy().read(more, Output.NOWHERE);
			if (next == null || more.length == 0) {
				break;
			}
			forced = Bytes.concat(forced, more);
			after = next;
		}
		if (forced.length == 0 || Bytes.isContinuation(forced[0])) {
			return NONE;
		}
		int[] tokens = encode(forced, previous, lexicon);
		int safe = safeLength(forced, tokens, after, lexicon);
		int count = 0;
		for (int length = 0; count < tokens.length; count++) {
			length += lexicon.symbols(tokens[count]).length;
			if (length > safe) {
				break;
			}
		}
		return new ForcedTokens(Arrays.copyOf(tokens, count), (count < tokens.length) ? tokens[count] : -1);
	}

	/** Tokenizers split by context, so the previous token goes in front if it can. */
	static int[] encode(byte[] forced, int previous, Lexicon lexicon) {
		byte[] context = (previous >= 0) ? lexicon.symbols(previous) : Bytes.NONE;
		if (context.length > 0 && !Bytes.isContinuation(context[0])) {
			int[] tokens = lexicon.encode(Bytes.concat(context, forced));
			if (tokens[0] == previous) {
				return Arrays.copyOfRange(tokens, 1, tokens.length);
			}
		}
		return lexicon.encode(forced);
	}

	/** The number of leading bytes in which no longer legal token begins. */
	private static int safeLength(byte[] forced, int[] tokens, Phase after, Lexicon lexicon) {
		int start = forced.length;
		for (int i = Math.max(0, tokens.length - LOOK_BACK); i < tokens.length; i++) {
			start -= lexicon.symbols(tokens[i]).length;
		}
		while (start < forced.length
				&& !ReadableTokens.anyExtends(lexicon, Arrays.copyOfRange(forced, start, forced.length), after)) {
			start++;
		}
		return start;
	}

	private static byte[] wholeCharacters(byte[] symbols) {
		int end = Math.min(symbols.length, LONGEST_RUN);
		int last = end - 1;
		while (last > 0 && Bytes.isContinuation(symbols[last])) {
			last--;
		}
		// A lead byte has as many leading ones as its character has bytes.
		int needed = Lexicon.isMarker(symbols[last]) ? 1 : Integer.numberOfLeadingZeros(~symbols[last] << 24);
		return Arrays.copyOf(symbols, (last + needed > end) ? last : end);
	}

}
