package dev.formwork.constraint;

import org.jspecify.annotations.Nullable;

/**
 * Decides, token by token, whether a document can afford what the model chose.
 * <p>
 * The mask is never narrowed. The model chooses as usual, and its token stands if the
 * ending after it, with a reserve for each value still to be written, fits what is left.
 * So a document that ends in good time is never touched. Once the reserve does not fit,
 * only these stand: a token that shortens the ending, a token of a required value, and
 * the first words of a string, up to its share of what is spare. Any other gives way to
 * the next token of a stored {@link ClosingPlan}, which is known to fit.
 * <p>
 * A number is never cut short under {@link OnBudget#CLOSE}, as that would change it.
 */
final class WindDown {

	private static final int BYTES_PER_TOKEN = 4;

	/** The least that the model needs for a value, beyond its placeholder's tokens. */
	private static final int LEAST_RESERVE = 2;

	/** A guard, for the ending that the matcher gives is not always the very shortest. */
	private static final int MOST_BYTES_UNJUDGED = 4096;

	private final OnBudget policy;

	/** The plan from where the document stands; null until one is needed. */
	private @Nullable ClosingPlan plan;

	/**
	 * For so many more bytes no ending can fit, since a byte shortens it by a byte or a
	 * token at most. Building one costs its length, which may be megabytes, and doing
	 * that at every token would stall the whole batch.
	 */
	private int hopelessBytes;

	WindDown(OnBudget policy) {
		this.policy = policy;
	}

	/** Whether placeholders may stand for the model's values in this document. */
	boolean fills(Document document) {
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
		if (this.policy == OnBudget.CUT || this.hopelessBytes > 0 || !(after instanceof Document next)
				|| (long) next.matcher().endingLength() * ClosingPlan.MOST_TOKENS_PER_BYTE <= left) {
			return keep(null);
		}
		ClosingPlan nextPlan = ClosingPlan.of(next, left);
		int spare = (nextPlan != null) ? left - nextPlan.steps().size() : -1;
		if (nextPlan != null && spare >= nextPlan.reserve()) {
			return keep(nextPlan);
		}
		ClosingPlan current = (this.plan != null) ? this.plan : ClosingPlan.of(before, budget);
		if (current == null || current.steps().size() > budget) {
			int excess = excess(before, current, budget);
			if (excess <= 0) {
				return new CloseNow();
			}
			// No plan fits, but the model's own tokens may be longer than a plan's.
			boolean stillNone = nextPlan == null || spare < 0;
			this.hopelessBytes = stillNone ? Math.min(excess - symbols.length, MOST_BYTES_UNJUDGED) : 0;
			return keep(nextPlan);
		}
		if (current.steps().isEmpty()) {
			return keep(nextPlan);
		}
		this.plan = current;
		ClosingPlan.Step step = current.steps().getFirst();
		boolean fits = nextPlan != null && spare >= 0;
		if (step.placeholderAt() == null && !before.continuesNumber(symbols[0])) {
			boolean stands = nextPlan != null && fits
					&& (next.matcher().endingLength() < before.matcher().endingLength()
							|| isWithinShare(before, next, spare, nextPlan.values()));
			return stands ? keep(nextPlan) : follow(current, null);
		}
		int visible = Bytes.firstVisible(symbols);
		if (visible < 0 && before.stringLength() < 0) {
			return (nextPlan != null && spare >= LEAST_RESERVE * nextPlan.values()) ? keep(nextPlan) : new Resample();
		}
		if (!fits && before.stringLength() < 0 && (visible == '[' || visible == '{')
				&& before.lexicon().symbols(step.token())[0] == visible) {
			// The model chose this container itself, and only its optional inside is
			// lost.
			return follow(current, null);
		}
		if (fits || !fills(before)) {
			return keep(nextPlan);
		}
		return follow(current, (step.placeholderAt() != null) ? step.placeholderAt() : before.matcher().pointer());
	}

	/** Forgets the plan, because the document has moved on without a verdict. */
	void reset() {
		this.hopelessBytes = 0;
		this.plan = null;
	}

	private static boolean isWithinShare(Document before, Document after, int spare, int laterValues) {
		if (before.stringLength() < 0 || after.stringLength() <= before.stringLength() || before.isInKey()) {
			return false;
		}
		int written = Math.ceilDiv(after.stringLength(), BYTES_PER_TOKEN);
		return spare >= LEAST_RESERVE * laterValues
				&& written <= Math.min(ClosingPlan.STRING_RESERVE, (spare + written) / (laterValues + 1));
	}

	/**
	 * For a document whose plan does not fit: the least that its ending must shrink by,
	 * in bytes. A filled ending may fit even so, as its tokens can span placeholders and
	 * punctuation.
	 */
	private int excess(Document document, @Nullable ClosingPlan plan, int budget) {
		long beyondPlanning = document.matcher().endingLength() - (long) ClosingPlan.MOST_BYTES_PER_TOKEN * budget;
		if (plan == null || beyondPlanning > 0) {
			return (int) beyondPlanning;
		}
		return (fills(document) ? endingTokens(document).length : plan.steps().size()) - budget;
	}

	static int[] endingTokens(Document document) {
		return document.lexicon()
			.encodeGreedily(document.notation().spell(document.matcher().ending().bytes()).symbols());
	}

	private Verdict keep(@Nullable ClosingPlan nextPlan) {
		this.plan = nextPlan;
		return Keep.INSTANCE;
	}

	private Verdict follow(ClosingPlan current, @Nullable String filledAt) {
		this.plan = current.afterFirstStep();
		return new Replace(current.steps().getFirst().token(), filledAt);
	}

	sealed interface Verdict {

	}

	/** The model's token stands. */
	enum Keep implements Verdict {

		INSTANCE

	}

	/** The model must write a value here, and chose whitespace. */
	record Resample() implements Verdict {
	}

	/**
	 * @param filledAt the pointer of the value that the token makes up, if any
	 */
	record Replace(int token, @Nullable String filledAt) implements Verdict {
	}

	/** Only the bare ending fits. */
	record CloseNow() implements Verdict {
	}

}
