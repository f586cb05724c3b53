package dev.formwork.constraint.reply;

import java.util.Arrays;
import java.util.function.IntPredicate;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.conflict.TokenOdds;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;

/**
 * Keeps the mask from turning a model's wish to end a value into more of the value.
 * <p>
 * A mask takes the forbidden tokens away and leaves the choice to the next best, which is
 * often the opposite of what the model meant. It wants {@code 7.0} as an integer, the
 * point is forbidden, and the next best token makes {@code 70}. It wants to close
 * {@code "14:30:00} where a time needs a zone, and gets a fraction of zeros that never
 * ends. So where the model wants out of a string or a number:
 * <ul>
 * <li>if the value may end here, it does;
 * <li>if not, only a token that brings the end nearer is allowed.
 * </ul>
 * For one sequence.
 */
final class ValueSteering {

	private static final double NEGLIGIBLE_LOGIT_GAP = 10;

	/** Each candidate costs a shortest ending. */
	private static final int MOST_CANDIDATES = 32;

	/** A string that cannot end has a loop once so many bytes repeat a short piece. */
	private static final int LOOP_BYTES = 32;

	private static final int LONGEST_LOOPED_PIECE = 8;

	/**
	 * The chance that a model with no mask would still be inside the open string. A small
	 * wish to leave adds up over the steps at which the mask denies it.
	 */
	private double staying = 1;

	/**
	 * Whether the last token was chosen for its way to the end. If it began an escape, so
	 * is the escape's rest.
	 */
	private boolean steered;

	private NumberExit number = NumberExit.NONE;

	/** Narrows {@code allowed}, and never empties it. */
	void narrow(Document document, TokenOdds odds, AllowedTokens allowed) {
		JsonCursor cursor = document.cursor();
		this.staying = cursor.isInText() ? this.staying : 1;
		this.number = (cursor.position() == Position.IN_NUMBER) ? this.number : NumberExit.NONE;
		this.steered &= cursor.isEscaped();
		if (this.steered) {
			keepNearestToEnd(document, odds, allowed);
		}
		else if (cursor.position() == Position.IN_NUMBER || cursor.position() == Position.BEFORE_VALUE) {
			boolean denied = !allowed.contains(odds.likeliest());
			if (cursor.position() == Position.IN_NUMBER) {
				narrowNumber(document, odds, allowed);
			}
			if (denied) {
				allowed.removeUnlessAll((token) -> needsExponentAfter(document, token));
			}
		}
		else if (cursor.position() == Position.AFTER_VALUE && document.notation() instanceof JsonNotation json) {
			keepCopying(document, json.copiedQuotation(), odds, allowed);
		}
		else if (!cursor.isInText() || document.canEndScalar()) {
			this.staying = 1;
		}
		else {
			Lexicon lexicon = document.lexicon();
			byte end = document.notation().stringEnd();
			this.staying *= 1 - odds.of((token) -> lexicon.startsWith(token, end));
			if (this.staying < 0.5 || lexicon.startsWith(odds.likeliest(), end)
					|| (hasLoop(cursor) && !document.matcher().isInGrammarText())) {
				this.staying = 1;
				this.steered = true;
				keepNearestToEnd(document, odds, allowed);
			}
		}
	}

	/**
	 * A model may take the opening quote that it has just copied for its string's end. It
	 * is then given the quotation's first token, and goes on from there.
	 */
	private static void keepCopying(Document document, byte[] quotation, TokenOdds odds, AllowedTokens allowed) {
		if (quotation.length == 0 || document.readsOnlyAsMeant(odds.likeliest())) {
			return;
		}
		int first = document.lexicon().longestToken(quotation, 0);
		if (document.readsOnlyAsMeant(first)) {
			allowed.clear();
			allowed.add(first);
		}
	}

	private void narrowNumber(Document document, TokenOdds odds, AllowedTokens allowed) {
		Lexicon lexicon = document.lexicon();
		if (!allowed.contains(odds.likeliest())) {
			byte[] wanted = lexicon.symbols(odds.likeliest());
			boolean wantsDigit = wanted.length > 0 && Bytes.isDigit(wanted[0]);
			boolean isModelsOwn = wantsDigit || document.canEndScalar();
			this.number = (isModelsOwn && this.number != NumberExit.SHORTEST) ? NumberExit.SOON : NumberExit.SHORTEST;
		}
		if (this.number != NumberExit.NONE && document.canEndScalar()) {
			allowed.removeUnlessAll((token) -> JsonCursor.isNumberByte(lexicon.symbols(token)[0]));
		}
		else if (this.number == NumberExit.SHORTEST && document.matcher().endingLength() < Integer.MAX_VALUE) {
			keepOnly(lexicon.longestToken(Bytes.of(document.matcher().endingInParts().text().bytes()[0]), 0), allowed);
		}
	}

	/**
	 * Whether the rest of the open number is the server's choice, and not the model's.
	 */
	boolean isFinishingNumber() {
		return this.number == NumberExit.SHORTEST;
	}

	/**
	 * Under a maximum of 100, {@code 250} may still become {@code 250e-1}. That is for a
	 * model that means an exponent, and not for its second choice.
	 */
	private static boolean needsExponentAfter(Document document, int token) {
		byte[] symbols = document.lexicon().symbols(token);
		return JsonCursor.isNumberByte(symbols[symbols.length - 1])
				&& JsonCursor.isNumberByte((byte) Bytes.firstVisible(symbols))
				&& document.copy().read(symbols, Output.NOWHERE) instanceof Document after
				&& after.matcher().needsExponent();
	}

	private static boolean hasLoop(JsonCursor cursor) {
		byte[] tail = cursor.tail(LOOP_BYTES);
		for (int piece = 1; piece <= LONGEST_LOOPED_PIECE && tail.length == LOOP_BYTES; piece++) {
			if (Arrays.equals(tail, 0, LOOP_BYTES - piece, tail, piece, LOOP_BYTES)) {
				return true;
			}
		}
		return false;
	}

	/** Keeps the likeliest token that shortens the ending, or else the ending's own. */
	private static void keepNearestToEnd(Document document, TokenOdds odds, AllowedTokens allowed) {
		int distance = document.matcher().endingLength();
		if (distance == Integer.MAX_VALUE) {
			return;
		}
		Lexicon lexicon = document.lexicon();
		IntPredicate shortens = (token) -> {
			Phase after = document.copy().read(lexicon.symbols(token), Output.NOWHERE);
			// A token that is read only as meant would turn the open escape into a
			// backslash.
			return (after instanceof Document next) ? next.matcher().endingLength() < distance
					: after != null || !document.cursor().isEscaped();
		};
		if (!keepLikeliest(shortens, odds, allowed)) {
			byte[] ending = lexicon.symbols(ClosingPlan.of(document).firstStep().token());
			keepOnly(lexicon.longestToken(Bytes.of(ending[0]), 0), allowed);
		}
	}

	/**
	 * A model that would end a sentence too early gets its likeliest token that brings
	 * the end nearer.
	 */
	static void narrow(Sentence sentence, TokenOdds odds, AllowedTokens allowed) {
		if (sentence.lexicon().vocabulary().isEnd(odds.likeliest())
				&& !keepLikeliest(sentence::isShortenedBy, odds, allowed)) {
			allowed.removeUnlessAll(sentence::isBlank);
		}
	}

	/**
	 * Keeps only the likeliest token that passes the test, if one of the first few does.
	 */
	private static boolean keepLikeliest(IntPredicate test, TokenOdds odds, AllowedTokens allowed) {
		AllowedTokens candidates = allowed.copy();
		for (int i = 0, best = odds.likeliestOf(candidates::contains); i < MOST_CANDIDATES && best >= 0; i++) {
			if (test.test(best)) {
				keepOnly(best, allowed);
				return true;
			}
			candidates.remove(best);
			best = odds.likeliestOf(candidates::contains);
		}
		return false;
	}

	private static void keepOnly(int kept, AllowedTokens allowed) {
		if (allowed.contains(kept)) {
			allowed.clear();
			allowed.add(kept);
		}
	}

	/**
	 * Gives the bare quote the probability of the forbidden tokens that begin with one. A
	 * model that would end a string with <code>",</code> where no member may follow has
	 * still chosen to end the string, and the next best token is often more text, as in
	 * {@code "Paris,"}.
	 * @param logits a whole row
	 */
	static void creditClosingQuote(Document document, float[] logits, AllowedTokens allowed) {
		JsonCursor cursor = document.cursor();
		if (cursor.stringLength() < 0 || cursor.isEscaped() || document.notation().stringEnd() != '"') {
			return;
		}
		int quote = document.lexicon().longestToken(Bytes.of('"'), 0);
		if (!allowed.contains(quote)) {
			return;
		}
		double total = logits[quote];
		for (int token : document.lexicon().startingWithQuote()) {
			if (!allowed.contains(token) && logits[token] > total - NEGLIGIBLE_LOGIT_GAP) {
				total = Math.max(total, logits[token]) + Math.log1p(Math.exp(-Math.abs(total - logits[token])));
			}
		}
		logits[quote] = (float) total;
	}

	/** How the open number is to end. */
	private enum NumberExit {

		/** When the model likes. */
		NONE,

		/** As soon as it may, because the mask has denied the model another token. */
		SOON,

		/** By the shortest way, because the mask has denied the model its end. */
		SHORTEST

	}

}
