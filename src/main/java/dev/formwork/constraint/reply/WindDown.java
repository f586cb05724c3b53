package dev.formwork.constraint.reply;

import java.util.List;

import dev.formwork.constraint.Channel;
import dev.formwork.constraint.OnBudget;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Decides, token by token, whether a document can afford what the model chose.
 * <p>
 * The mask is never narrowed. The model chooses as usual, and its token stands if the
 * shortest ending after it fits the tokens that are left, with a <em>reserve</em> for
 * each value that the model has yet to write. So a document that ends in good time is
 * never touched. Once the reserve does not fit, the verdict depends on what the ending, a
 * {@link ClosingPlan}, would write next:
 * <ul>
 * <li>Punctuation or a key: the token stands if it shortens the ending, or is among the
 * first words of a string. Any other is replaced by the plan's next token.
 * <li>A value: the model writes it, as long as it takes. If the value is optional and
 * cannot finish, it is left out. Only {@link OnBudget#FILL} puts a placeholder there.
 * </ul>
 * For example, with a required {@code "year"} to come,
 * <code>{"story":"It was a dark</code> goes on until the tokens left are those of
 * <code>","year":0}</code> and the year's reserve. Then <code>","year":</code> is written
 * for the model, and it writes the year.
 * <p>
 * A number is never cut short under {@link OnBudget#CLOSE}, as that would change it.
 */
final class WindDown {

	private static final int BYTES_PER_TOKEN = 4;

	/** The least that the model needs for a value, beyond its placeholder's tokens. */
	private static final int LEAST_RESERVE = 2;

	/**
	 * Caps {@link #hopelessBytes}, since the matcher's ending is not always the shortest.
	 */
	private static final int MOST_BYTES_UNJUDGED = 4096;

	/** For one token of a sentence. */
	private static final int MOST_RESAMPLES = 32;

	private final OnBudget policy;

	private final OptionalHoldback holdback = new OptionalHoldback();

	/** The plan from where the document stands; null until one is needed. */
	private @Nullable ClosingPlan plan;

	/**
	 * For so many more bytes no ending can fit, since a byte shortens it by a byte or a
	 * token at most. The rest of one value is built anew at each token, and may be
	 * megabytes, which would stall the whole batch.
	 */
	private int hopelessBytes;

	private int resamplesLeft = MOST_RESAMPLES;

	WindDown(OnBudget policy) {
		this.policy = policy;
	}

	/** Whether placeholders may stand for the model's values in this document. */
	private boolean fills(Document document) {
		return this.policy == OnBudget.FILL && document.channel() == Channel.ANSWER;
	}

	/**
	 * The caller must act on the verdict, since the stored plan moves on with it.
	 * @param symbols the token that leads from {@code before} to {@code after}
	 * @param budget the tokens left, this one included
	 */
	Verdict judge(Document before, byte[] symbols, Phase after, int budget) {
		int left = budget - 1;
		this.hopelessBytes = Math.max(0, this.hopelessBytes - symbols.length);
		if (!isPlanning() || !(after instanceof Document next)
				|| (long) next.endingLength() * ClosingPlan.MOST_TOKENS_PER_BYTE <= left) {
			return keep(null);
		}
		Proposal token = new Proposal(before, symbols, next, ClosingPlan.of(next, left), budget);
		if (token.leavesReserve()) {
			return keep(token.plan());
		}
		ClosingPlan current = (this.plan != null) ? this.plan : ClosingPlan.of(before, budget);
		if (current == null || current.tokens() > budget) {
			return judgeWithNoPlan(token, current);
		}
		if (current.tokens() == 0) {
			return keep(token.plan());
		}
		this.plan = current;
		boolean inValue = current.firstStep().placeholderAt() != null || before.continuesNumber(symbols[0]);
		return inValue ? judgeValue(token, current) : judgeOptionalText(token, current);
	}

	/**
	 * As for a document. A grammar does not tell its punctuation from its words, so the
	 * model is always asked for another token first, and the plan's own is the last
	 * resort.
	 * @param after null if the token ends the sentence
	 */
	Verdict judge(Sentence before, @Nullable Sentence after, int budget) {
		int left = budget - 1;
		if (!isPlanning() || after == null
				|| (long) after.matcher().endingLength() * ClosingPlan.MOST_TOKENS_PER_BYTE <= left) {
			return keep(null);
		}
		ClosingPlan next = ClosingPlan.of(after, ClosingPlan.LONGEST_DERIVATION);
		int spare = left - ((next != null) ? next.tokens() : after.matcher().endingLength());
		if (spare >= ((next != null) ? next.reserve() : 0)
				|| (spare >= 0 && after.matcher().endingLength() < before.matcher().endingLength())) {
			return keep(next);
		}
		ClosingPlan current = (this.plan != null) ? this.plan : ClosingPlan.of(before, ClosingPlan.LONGEST_DERIVATION);
		if (current == null || current.tokens() > budget) {
			return keep(next);
		}
		if (current.tokens() == 0) {
			return new Replace(before.lexicon().endTokens()[0], null);
		}
		this.plan = current;
		if (this.resamplesLeft-- > 0) {
			return new Resample();
		}
		this.resamplesLeft = MOST_RESAMPLES;
		this.plan = current.afterFirstStep(before.lexicon());
		return new Replace(current.firstStep().token(), current.firstStep().placeholderAt());
	}

	/**
	 * Hears the size of a sentence's mask for the next step, so that resampling never
	 * empties it.
	 */
	void limitResamples(int allowedTokens) {
		this.resamplesLeft = Math.min(MOST_RESAMPLES, allowedTokens - 1);
	}

	/** The plan does not fit. The ending may, in tokens that span its placeholders. */
	private Verdict judgeWithNoPlan(Proposal token, @Nullable ClosingPlan current) {
		int excess = excess(token.before(), current, token.budget());
		if (excess <= 0) {
			return new CloseNow();
		}
		// The model's own tokens may be longer than a plan's.
		this.hopelessBytes = token.fits() ? 0 : Math.min(excess - token.symbols().length, MOST_BYTES_UNJUDGED);
		return keep(token.plan());
	}

	/** The document could go on to its end from here without the model. */
	private Verdict judgeOptionalText(Proposal token, ClosingPlan current) {
		boolean stands = token.fits() && (token.shortensEnding() || token.isWithinStringsShare());
		if (stands) {
			return keep(token.plan());
		}
		// A key that is cut short would be another key.
		Verdict leaveOut = (token.before().cursor().position() == Position.IN_KEY) ? leaveOutIfOptional(token, true)
				: null;
		return (leaveOut != null) ? leaveOut : follow(token, current, null);
	}

	/** The model has to write a value here, or is in the middle of a number. */
	private Verdict judgeValue(Proposal token, ClosingPlan current) {
		Verdict leaveOut = leaveOutIfOptional(token, !token.fits());
		if (leaveOut != null) {
			return leaveOut;
		}
		Document before = token.before();
		ClosingPlan.Step step = current.firstStep();
		int visible = Bytes.firstVisible(token.symbols());
		boolean inString = before.cursor().stringLength() >= 0;
		if (visible < 0 && !inString) {
			return token.leavesLeastReserve() ? keep(token.plan()) : new Resample();
		}
		if (!token.fits() && !inString && (visible == '[' || visible == '{')
				&& before.lexicon().symbols(step.token())[0] == visible) {
			// The model chose this container itself. Only its optional inside is lost.
			// The rest of this plan would take the closing bracket for a made-up value.
			reset();
			return new Replace(step.token(), null);
		}
		if (token.fits() || !fills(before)) {
			return keep(token.plan());
		}
		return follow(token, current,
				(step.placeholderAt() != null) ? step.placeholderAt() : before.matcher().pointer());
	}

	/**
	 * Goes back to the checkpoint, if there is one.
	 * @param now false to wait for the last token that leaves the checkpoint its reserve
	 */
	private @Nullable Verdict leaveOutIfOptional(Proposal token, boolean now) {
		Document checkpoint = this.holdback.checkpointFor(token.before());
		ClosingPlan back = (checkpoint != null) ? ClosingPlan.of(checkpoint, token.budget()) : null;
		if (checkpoint == null || back == null || back.tokens() == 0 || back.tokens() > token.budget()
				|| back.firstStep().placeholderAt() != null
				|| (!now && back.tokens() + back.reserve() < token.budget())) {
			return null;
		}
		this.holdback.drop();
		this.plan = back.afterFirstStep(checkpoint.lexicon());
		return new LeaveOut(checkpoint, back.firstStep().token());
	}

	/**
	 * Takes what a token of the model's wrote, once it stands.
	 * @param left the tokens left after it
	 * @return what the client may have now
	 */
	List<Piece> pass(Phase before, byte[] symbols, Phase after, List<Piece> pieces, int left) {
		if (isPlanning() && before instanceof Document from && after instanceof Document to) {
			long ending = Math.max(from.endingLength(), to.endingLength());
			if (left < ending + OptionalHoldback.WINDOW && ending <= (left + 1L) * ClosingPlan.MOST_BYTES_PER_TOKEN) {
				return this.holdback.pass(from, symbols, to, pieces);
			}
		}
		return releaseWith(pieces);
	}

	/** All that is held back, and these pieces after it. */
	List<Piece> releaseWith(List<Piece> pieces) {
		return this.holdback.releaseWith(pieces);
	}

	/** Whether no ending can fit for now, so that none is worth the work of building. */
	boolean isHopeless() {
		return this.hopelessBytes > 0;
	}

	private boolean isPlanning() {
		return this.policy != OnBudget.CUT && !isHopeless();
	}

	/** Forgets the plan, because the document has moved on without a verdict. */
	void reset() {
		this.hopelessBytes = 0;
		this.plan = null;
	}

	/**
	 * For a document whose plan does not fit: the least that its ending must shrink by,
	 * in bytes. A filled ending may fit even so, as its tokens can span placeholders and
	 * punctuation.
	 */
	private int excess(Document document, @Nullable ClosingPlan plan, int budget) {
		long beyondPlanning = document.endingLength() - (long) ClosingPlan.MOST_BYTES_PER_TOKEN * budget;
		if (plan == null || beyondPlanning > 0) {
			return (int) beyondPlanning;
		}
		return (fills(document) ? endingTokens(document).length : plan.tokens()) - budget;
	}

	static int[] endingTokens(Document document) {
		return document.lexicon()
			.encodeGreedily(document.notation().spell(document.matcher().ending().bytes()).symbols());
	}

	private Verdict keep(@Nullable ClosingPlan nextPlan) {
		this.plan = nextPlan;
		this.resamplesLeft = MOST_RESAMPLES;
		return Keep.INSTANCE;
	}

	private Verdict follow(Proposal token, ClosingPlan current, @Nullable String filledAt) {
		this.plan = current.afterFirstStep(token.before().lexicon());
		return new Replace(current.firstStep().token(), filledAt);
	}

	/**
	 * A token that the model chose, and where it leads.
	 *
	 * @param plan the ending after it, or null if that is clearly too long
	 * @param budget the tokens left, this one included
	 */
	@SuppressWarnings("ArrayRecordComponent")
	private record Proposal(Document before, byte[] symbols, Document after, @Nullable ClosingPlan plan, int budget) {

		/** The tokens left over after this one and the ending. */
		int spare() {
			return (this.plan != null) ? this.budget - 1 - this.plan.tokens() : -1;
		}

		boolean fits() {
			return spare() >= 0;
		}

		boolean leavesReserve() {
			return this.plan != null && spare() >= this.plan.reserve();
		}

		boolean leavesLeastReserve() {
			return this.plan != null && spare() >= LEAST_RESERVE * this.plan.values();
		}

		boolean shortensEnding() {
			return this.after.endingLength() < this.before.endingLength();
		}

		/** A string shares what is spare with the values that come after it. */
		boolean isWithinStringsShare() {
			int length = this.after.cursor().stringLength();
			if (this.plan == null || this.before.cursor().position() != Position.IN_STRING
					|| length <= this.before.cursor().stringLength()) {
				return false;
			}
			int written = Math.ceilDiv(length, BYTES_PER_TOKEN);
			return leavesLeastReserve()
					&& written <= Math.min(ClosingPlan.STRING_RESERVE, (spare() + written) / (this.plan.values() + 1));
		}

	}

	sealed interface Verdict {

	}

	/** The model's token stands. */
	enum Keep implements Verdict {

		INSTANCE

	}

	/**
	 * The model is to choose again, as when it must write a value and chose whitespace.
	 */
	record Resample() implements Verdict {
	}

	/**
	 * @param filledAt the pointer of the value that the token makes up, if any
	 */
	record Replace(int token, @Nullable String filledAt) implements Verdict {
	}

	/** The optional value since the checkpoint is left out, and the token follows it. */
	record LeaveOut(Document checkpoint, int token) implements Verdict {
	}

	/** Only the bare ending fits. */
	record CloseNow() implements Verdict {
	}

}
