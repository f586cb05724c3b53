package dev.formwork.constraint;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.grammar.Ending.Placeholder;
import dev.formwork.grammar.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * Steers one sequence. At each step the scheduler lets it {@link #writeUnasked write}
 * what needs no model, asks what it {@link #allow allows}, and {@link #offer offers} it
 * the token that was sampled. For one thread at a time.
 * <p>
 * Each token is read by a copy of the current {@link Phase}, which replaces it only if
 * the token stands. So the budget can turn a token down after seeing where it leads, and
 * a fault leaves a good state to wind down from.
 */
public final class JsonSchemaLogitsProcessor {

	/** Reasoning leaves a third of the budget for the answer, but no more than this. */
	private static final int AMPLE_ANSWER_TOKENS = 1024;

	/** The closing marker and the blank line after it. */
	private static final int REASONING_EXIT_TOKENS = 3;

	/** Stops an ending that is written at once from being a flood. */
	private static final int LONGEST_ENDING_AT_ONCE = 1 << 16;

	private final OutputSpec spec;

	private final Lexicon lexicon;

	private final DecodingListener listener;

	private final WindDown windDown;

	private final int maxCalls;

	private final PendingOutput output = new PendingOutput();

	private final Set<FallbackEvent> reported = new HashSet<>();

	private Phase phase;

	/**
	 * The copy that read the latest token, which may have handed over to another phase.
	 */
	private Phase trial = Phase.Finished.INSTANCE;

	private int limit;

	private int reasoningLimit;

	private int used;

	private int previous = -1;

	/** The token that would have been forced next, were no longer one legal; or -1. */
	private int withheld = -1;

	private int calls;

	/** Why the sequence may have to end before the model is done. */
	private String pressure = "max_tokens was reached";

	private boolean hurried;

	/** Where the model was first overruled, if it was. */
	private @Nullable String overruledAt;

	private boolean finished;

	JsonSchemaLogitsProcessor(OutputPlan plan, int[] prompt, int maxTokens, DecodingListener listener) {
		ReplyLayout layout = new ReplyLayout(plan);
		this.spec = plan.spec();
		this.lexicon = plan.dialect().lexicon();
		this.listener = listener;
		this.windDown = new WindDown(this.spec.constraints().onBudget());
		this.maxCalls = layout.maxCalls();
		this.phase = layout.start(prompt);
		this.limit = maxTokens;
		this.reasoningLimit = Boolean.FALSE.equals(this.spec.thinks()) ? 0 : this.spec.thinking().budget();
		if (this.reasoningLimit > 0 && this.spec.isConstrained()) {
			int room = Math.max(layout.roomForDocument(maxTokens), Math.min(maxTokens / 3, AMPLE_ANSWER_TOKENS));
			this.reasoningLimit = Math.min(this.reasoningLimit, maxTokens - room - REASONING_EXIT_TOKENS);
		}
	}

	public boolean isFinished() {
		return this.finished;
	}

	/**
	 * Writes the tokens that need no logits: the end of reasoning that has used up its
	 * budget and, if {@code forcing}, those for which the grammar leaves no choice.
	 */
	public void writeUnasked(boolean forcing) {
		if (this.used >= this.reasoningLimit && this.phase instanceof Prose prose && prose.isReasoning()) {
			endReasoning(prose);
		}
		if (this.hurried && !this.finished) {
			tighten();
		}
		while (forcing && !this.finished) {
			ForcedTokens forced = ForcedTokens.after(this.phase, this.previous, this.lexicon);
			int[] tokens = forced.tokens();
			this.withheld = (tokens.length == 0) ? forced.withheld() : -1;
			forcing = tokens.length > 0;
			for (int i = 0; i < tokens.length && forcing && !this.finished; i++) {
				forcing = propose(tokens[i], Origin.FORCED) && this.previous == tokens[i];
			}
		}
	}

	/** Sets {@code allowed} to the tokens that may be sampled next. */
	public void allow(AllowedTokens allowed) {
		this.phase.allow(allowed);
		if (this.withheld >= 0 && allowed.contains(this.withheld)) {
			// It was withheld for the sake of longer tokens. A shorter one would split
			// ":" so that the quote stands alone, which a model takes for a closing one.
			this.lexicon.removeShorter(this.withheld, allowed);
		}
	}

	/** Corrects the model's logits for what the mask would distort. */
	public void adjust(float[] logits, AllowedTokens allowed) {
		// Where few tokens are allowed, the others' logits may not have been computed.
		if (this.phase instanceof Document document && allowed.count() > this.lexicon.size() / 2) {
			document.creditClosingQuote(logits, allowed);
		}
	}

	/**
	 * Takes a sampled token, or writes another in its place.
	 * @return false if nothing was written, and another token must be sampled
	 */
	public boolean offer(int token) {
		if (this.spec.isConstrained() && this.phase instanceof Prose prose && prose.isReasoning()
				&& this.lexicon.vocabulary().isEnd(token)) {
			// The model is done thinking, but has yet to answer.
			endReasoning(prose);
			return true;
		}
		return propose(token, Origin.SAMPLED);
	}

	/** Ends the sequence as soon as {@code on_budget} allows, the model still writing. */
	public void hurry(String reason) {
		this.pressure = reason;
		this.hurried = true;
		this.reasoningLimit = 0;
	}

	/** Ends a sequence that the model will not be asked about again. */
	public void abandon(String reason) {
		this.pressure = reason;
		boolean mayClose = switch (this.spec.constraints().onBudget()) {
			case FILL -> true;
			case CLOSE -> this.used > 0 && lacksOnlyPunctuation();
			case CUT -> false;
		};
		if (!mayClose || !closeNow()) {
			runOut();
		}
	}

	private boolean lacksOnlyPunctuation() {
		return this.phase instanceof Document document && document.matcher().endingLength() <= LONGEST_ENDING_AT_ONCE
				&& document.matcher().ending().placeholders().isEmpty();
	}

	/**
	 * Ends the sequence at once, filling in what a valid answer needs. A tool's arguments
	 * are never made up, so the model is only hurried through those.
	 */
	public void finish(String reason) {
		boolean needsModel = (this.phase instanceof Document document)
				? document.channel() == Channel.ARGUMENTS && !document.matcher().ending().placeholders().isEmpty()
				: this.calls == 0 && this.spec.toolUse().required();
		this.pressure = reason;
		if (needsModel) {
			hurry(reason);
		}
		else if (!closeNow()) {
			runOut();
		}
	}

	public Place place() {
		return new Place(this.phase, this.lexicon);
	}

	/** Ends the sequence after a fault: with a valid document, if one can be reached. */
	public void recover(Throwable fault) {
		this.pressure = "the engine failed";
		try {
			report(FallbackEvent.Type.ENGINE_FAULT, pointerOrRoot(), "The engine failed: " + fault);
			if (closeNow()) {
				return;
			}
		}
		catch (RuntimeException | OutOfMemoryError | StackOverflowError | AssertionError again) {
			if (!again.equals(fault)) {
				fault.addSuppressed(again);
			}
		}
		end(Outcome.FAILED);
	}

	private boolean propose(int token, Origin origin) {
		byte[] symbols = this.lexicon.symbols(token);
		Phase after = tryToken(token);
		if (!(this.phase instanceof Document document)) {
			if (after instanceof Document next && this.calls > 0 && !hasRoomFor(next)) {
				// Better the calls so far than one more that cannot be finished.
				runOut();
			}
			else if (after != null) {
				this.windDown.reset();
				commit(token, origin, after);
			}
			return after != null;
		}
		if (after == null) {
			throw new IllegalStateException("The matcher refused a token that it had allowed");
		}
		switch (this.windDown.judge(document, symbols, after, this.limit - this.used)) {
			case WindDown.Keep _ -> commit(token, origin, after);
			case WindDown.CloseNow _ -> abandon(this.pressure);
			case WindDown.Resample _ -> {
				overrule();
				return false;
			}
			case WindDown.Replace(int replacement, String filledAt) -> {
				overrule();
				if (filledAt != null) {
					reportFilled(filledAt);
				}
				impose(replacement);
			}
		}
		return true;
	}

	private boolean hasRoomFor(Document document) {
		int left = this.limit - this.used - 1;
		return this.spec.constraints().onBudget() == OnBudget.CUT || ClosingPlan.room(document, left) < left;
	}

	private @Nullable Phase tryToken(int token) {
		this.output.discard();
		this.trial = this.phase.copy();
		return this.trial.read(this.lexicon.symbols(token), this.output);
	}

	private void impose(int token) {
		Phase after = tryToken(token);
		if (after == null) {
			throw new IllegalStateException("The matcher refused its own ending");
		}
		commit(token, Origin.CLOSING, after);
	}

	private void commit(int token, Origin origin, Phase after) {
		List<Piece> pieces = this.output.take();
		this.phase = after;
		this.previous = token;
		this.withheld = -1;
		this.used++;
		for (Piece piece : pieces) {
			this.calls += (piece.channel() == Channel.CALL) ? 1 : 0;
		}
		this.listener.onToken(token, origin, pieces);
		if (this.trial instanceof Document document) {
			reportCap(document.matcher());
		}
		if (!(after instanceof Document)
				&& (after instanceof Phase.Finished || this.calls >= this.maxCalls || this.overruledAt != null)) {
			end((this.overruledAt != null) ? Outcome.CLOSED_EARLY : Outcome.COMPLETE);
		}
		if (!this.finished && this.used >= this.limit) {
			runOut();
		}
	}

	private void endReasoning(Prose reasoning) {
		for (int token : this.lexicon.encode(reasoning.exit())) {
			if (!this.finished) {
				impose(token);
			}
		}
	}

	/** Brings the limit down to what the reply needs in order to be valid. */
	private void tighten() {
		if (this.phase instanceof Document document && this.spec.constraints().onBudget() != OnBudget.CUT) {
			int left = this.limit - this.used;
			this.limit = this.used + Math.clamp(ClosingPlan.room(document, left), 1, left);
			this.hurried = false;
		}
		else if (this.phase instanceof Document || !owesDocument()) {
			runOut();
		}
	}

	private boolean owesDocument() {
		return this.calls == 0 && (this.spec.answer() != null || this.spec.toolUse().required());
	}

	/**
	 * Writes the shortest ending at once, whatever the budget.
	 * @return false if there is none, or it would make up a tool's arguments
	 */
	private boolean closeNow() {
		this.limit = Integer.MAX_VALUE;
		if (this.spec.answer() != null && this.phase instanceof Prose reasoning) {
			endReasoning(reasoning);
		}
		settle();
		if (!(this.phase instanceof Document document) || document.matcher().endingLength() > LONGEST_ENDING_AT_ONCE) {
			return false;
		}
		List<Placeholder> placeholders = document.matcher().ending().placeholders();
		if (document.channel() == Channel.ARGUMENTS && !placeholders.isEmpty()) {
			return false;
		}
		overrule();
		placeholders.forEach((placeholder) -> reportFilled(placeholder.pointer()));
		for (int token : WindDown.endingTokens(document)) {
			impose(token);
		}
		if (!this.finished) {
			end(Outcome.CLOSED_EARLY);
		}
		return true;
	}

	/** Ends the sequence where it stands. */
	private void runOut() {
		settle();
		boolean whole = (this.phase instanceof Document document)
				? document.matcher().canEnd() && this.spec.constraints().onBudget() != OnBudget.CUT : !owesDocument();
		end(whole ? Outcome.CLOSED_EARLY : Outcome.TRUNCATED);
	}

	private void settle() {
		this.output.discard();
		this.phase = this.phase.settle(this.output);
		this.listener.onRelease(this.output.take());
	}

	private void end(Outcome outcome) {
		if (outcome == Outcome.TRUNCATED) {
			report(FallbackEvent.Type.TRUNCATED, pointerOrRoot(), "The output is incomplete: " + this.pressure);
		}
		else if (outcome == Outcome.CLOSED_EARLY && this.spec.isConstrained()) {
			report(FallbackEvent.Type.CLOSED_EARLY, (this.overruledAt != null) ? this.overruledAt : pointerOrRoot(),
					"The output was wound down: " + this.pressure);
		}
		this.finished = true;
		this.listener.onEnd(outcome);
	}

	private void overrule() {
		if (this.overruledAt == null) {
			this.overruledAt = pointerOrRoot();
		}
	}

	private String pointerOrRoot() {
		return (this.phase instanceof Document document) ? document.matcher().pointer() : "";
	}

	private void reportCap(Matcher matcher) {
		Matcher.Cap cap = matcher.reachedCap();
		if (cap == Matcher.Cap.WHITESPACE) {
			report(FallbackEvent.Type.WHITESPACE_CAPPED, matcher.pointer(), "A run of whitespace reached its cap");
		}
		else if (cap == Matcher.Cap.DIGITS) {
			report(FallbackEvent.Type.DIGITS_CAPPED, matcher.pointer(), "A run of digits reached its cap");
		}
	}

	private void reportFilled(String pointer) {
		report(FallbackEvent.Type.VALUE_FILLED, pointer, "The model did not write this value, or not all of it");
	}

	private void report(FallbackEvent.Type type, String pointer, String detail) {
		FallbackEvent event = new FallbackEvent(type, pointer, detail);
		if (this.reported.add(event)) {
			this.listener.onFallback(event);
		}
	}

}
