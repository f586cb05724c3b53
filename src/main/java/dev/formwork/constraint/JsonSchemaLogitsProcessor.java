package dev.formwork.constraint;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.constraint.JsonCursor.Position;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.grammar.Ending.Placeholder;
import dev.formwork.grammar.Matcher;
import dev.formwork.support.Internal;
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

	/** Each takes a row of logits. */
	private static final int MOST_UNJUDGED_TOKENS = 8;

	/** For the rest of a number that is under way when time runs out. */
	private static final int OPEN_NUMBER_TOKENS = 24;

	private final OutputSpec spec;

	private final Lexicon lexicon;

	private final DecodingListener listener;

	private final WindDown windDown;

	private final int maxCalls;

	private final PendingOutput output = new PendingOutput();

	private final Set<FallbackEvent> reported = new HashSet<>();

	private final ValueSteering steering = new ValueSteering();

	private final ConflictFinder conflicts = new ConflictFinder();

	/** The forced tokens in values whose logits have yet to be seen, the first first. */
	private final Deque<ForcedStep> unjudged = new ArrayDeque<>();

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

	/** Where the model was first interrupted for lack of tokens or time, if it was. */
	private @Nullable String interruptedAt;

	private boolean finished;

	JsonSchemaLogitsProcessor(OutputPlan plan, int[] prompt, int maxTokens, DecodingListener listener) {
		ReplyLayout layout = new ReplyLayout(plan, prompt);
		this(plan.spec(), plan.dialect().lexicon(), layout.start(), layout.maxCalls(), maxTokens, listener);
		if (this.reasoningLimit > 0 && this.spec.isConstrained()) {
			int room = Math.max(layout.roomForDocument(maxTokens), Math.min(maxTokens / 3, AMPLE_ANSWER_TOKENS));
			this.reasoningLimit = Math.min(this.reasoningLimit, maxTokens - room - REASONING_EXIT_TOKENS);
		}
	}

	private JsonSchemaLogitsProcessor(OutputSpec spec, Lexicon lexicon, Phase start, int maxCalls, int maxTokens,
			DecodingListener listener) {
		this.spec = spec;
		this.lexicon = lexicon;
		this.listener = listener;
		this.windDown = new WindDown(spec.constraints().onBudget());
		this.maxCalls = maxCalls;
		this.phase = start;
		this.limit = maxTokens;
		this.reasoningLimit = Boolean.FALSE.equals(spec.thinks()) ? 0 : spec.thinking().budget();
	}

	/**
	 * A processor that lets the model finish, with no mask, the value that it wanted at a
	 * conflict. Its sequence starts after the conflict's token.
	 */
	@Internal
	public static JsonSchemaLogitsProcessor lookingAhead(OutputPlan plan, Conflict conflict, int maxTokens,
			DecodingListener listener) {
		OutputSpec free = new OutputSpec(null, List.of(), plan.spec().toolUse(), new OutputSpec.Thinking(false, 0),
				plan.spec().constraints());
		Lexicon lexicon = plan.dialect().lexicon();
		return new JsonSchemaLogitsProcessor(free, lexicon, new Lookahead(lexicon, conflict, Bytes.NONE), 1, maxTokens,
				listener);
	}

	public boolean isFinished() {
		return this.finished;
	}

	/**
	 * Writes the tokens that need no logits: the end of reasoning that has used up its
	 * budget and, if {@code forcing}, those for which the grammar leaves no choice.
	 */
	public void writeUnasked(boolean forcing) {
		writeUnasked(forcing, (_) -> true);
	}

	/**
	 * As {@link #writeUnasked(boolean)}, for a caller that will {@link #judgeForced
	 * judge} the forced tokens in values. The last token of a reply is then left to be
	 * sampled if any are unjudged, since only another pass gives their logits.
	 * @param logitRows for how many of a sequence's last tokens one pass can give logits
	 */
	@Internal
	public void writeUnasked(boolean forcing, int logitRows) {
		writeUnasked(forcing, (token) -> noteForJudging(token, logitRows));
	}

	private void writeUnasked(boolean forcing, IntPredicate mayForce) {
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
				if (!mayForce.test(tokens[i])) {
					this.withheld = tokens[i];
					return;
				}
				forcing = propose(tokens[i], Origin.FORCED) && this.previous == tokens[i];
			}
		}
	}

	/**
	 * Returns false if the next pass could not judge all that has been forced by then.
	 */
	private boolean noteForJudging(int token, int logitRows) {
		Document judged = (this.phase instanceof Document document
				&& (ConflictFinder.judgesForced(document) || ConflictFinder.opensStringFromKey(document, token)))
						? document : null;
		if (judged == null && this.unjudged.isEmpty()) {
			return true;
		}
		int first = this.unjudged.isEmpty() ? this.used : this.unjudged.getFirst().position();
		if (this.used + 2 - first > logitRows || this.unjudged.size() == MOST_UNJUDGED_TOKENS
				|| endsReply(tryToken(token, Origin.FORCED))) {
			return false;
		}
		if (judged != null) {
			this.unjudged.add(new ForcedStep(this.used, token, judged, callOf(judged)));
		}
		return true;
	}

	/**
	 * The places in the reply of the forced tokens that await their logits, ascending.
	 */
	@Internal
	public int[] unjudgedPositions() {
		return this.unjudged.stream().mapToInt(ForcedStep::position).toArray();
	}

	/**
	 * Sets the first of the {@link #unjudgedPositions()} against what the model wanted.
	 * @param logits the whole row that the model would have chosen that token from
	 */
	@Internal
	public void judgeForced(float[] logits) {
		ForcedStep step = this.unjudged.removeFirst();
		TokenOdds odds = new TokenOdds(logits, this.lexicon.size());
		if (odds.likeliest() != step.token()) {
			AllowedTokens allowed = new AllowedTokens(this.lexicon.size());
			step.document().allow(allowed);
			this.lexicon.removeShorter(step.token(), allowed);
			reportConflict(this.conflicts.find(step.document(), odds, allowed, step.position(), step.call()));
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

	/** Whether {@link #adjust} reads the logits of forbidden tokens at this step. */
	@Internal
	public boolean needsAllLogits() {
		return this.phase instanceof Document document && (ConflictFinder.judges(document)
				|| (this.withheld >= 0 && ConflictFinder.opensStringFromKey(document, this.withheld)));
	}

	/**
	 * Corrects the logits and the mask for what masking alone would distort, and tells
	 * the listener where the schema may be overruling the model.
	 * @param logits a whole row, except inside a key that allows few tokens
	 */
	public void adjust(float[] logits, AllowedTokens allowed) {
		if (!(this.phase instanceof Document document)) {
			return;
		}
		boolean judged = needsAllLogits();
		if (judged) {
			TokenOdds odds = new TokenOdds(logits, this.lexicon.size());
			if (!allowed.contains(odds.likeliest()) && document.readsOnlyAsMeant(odds.likeliest())) {
				allowed.add(odds.likeliest());
			}
			if (!this.windDown.isHopeless()) {
				this.steering.narrow(document, odds, allowed);
				this.phase = this.steering.isFinishingNumber() ? document.withPlainNumber() : document;
			}
			reportConflict(this.conflicts.find(document, odds, allowed, this.used, callOf(document)));
		}
		if (judged || allowed.count() > this.lexicon.size() / 2) {
			ValueSteering.creditClosingQuote(document, logits, allowed);
		}
	}

	private int callOf(Document document) {
		return (document.channel() == Channel.ARGUMENTS) ? this.calls - 1 : -1;
	}

	private void reportConflict(@Nullable Conflict conflict) {
		if (conflict != null) {
			this.listener.onConflict(conflict);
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
		this.listener.onRelease(this.windDown.releaseWith(List.of()));
		end(Outcome.FAILED);
	}

	private boolean propose(int token, Origin origin) {
		byte[] symbols = this.lexicon.symbols(token);
		Phase after = tryToken(token, origin);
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
				interrupt();
				return false;
			}
			case WindDown.Replace(int replacement, String filledAt) -> {
				interrupt();
				if (filledAt != null) {
					reportFilled(filledAt);
				}
				impose(replacement);
			}
			case WindDown.LeaveOut(Document checkpoint, int closing) -> {
				interrupt();
				this.phase = checkpoint;
				impose(closing);
			}
		}
		return true;
	}

	private boolean hasRoomFor(Document document) {
		int left = this.limit - this.used - 1;
		return this.spec.constraints().onBudget() == OnBudget.CUT || ClosingPlan.room(document, left) < left;
	}

	/** Only the model's own tokens are read as it meant them. */
	private @Nullable Phase tryToken(int token, Origin origin) {
		byte[] symbols = this.lexicon.symbols(token);
		if (origin == Origin.SAMPLED && this.phase instanceof Document document) {
			this.output.discard();
			Document copy = document.copy();
			this.trial = copy;
			Phase after = copy.readAsMeant(symbols, this.output);
			if (after != null) {
				return after;
			}
		}
		this.output.discard();
		this.trial = this.phase.copy();
		return this.trial.read(symbols, this.output);
	}

	private void impose(int token) {
		Phase after = tryToken(token, Origin.CLOSING);
		if (after == null) {
			throw new IllegalStateException("The matcher refused its own ending");
		}
		commit(token, Origin.CLOSING, after);
	}

	private void commit(int token, Origin origin, Phase after) {
		List<Piece> pieces = (origin == Origin.CLOSING) ? this.windDown.releaseWith(this.output.take()) : this.windDown
			.pass(this.phase, this.lexicon.symbols(token), after, this.output.take(), this.limit - this.used - 1);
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
		if (endsReply(after)) {
			end((this.interruptedAt != null) ? Outcome.CLOSED_EARLY : Outcome.COMPLETE);
		}
		if (!this.finished && this.used >= this.limit) {
			runOut();
		}
	}

	private boolean endsReply(@Nullable Phase after) {
		return !(after instanceof Document)
				&& (after instanceof Phase.Finished || this.calls >= this.maxCalls || this.interruptedAt != null);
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
			int forNumber = (document.cursor().position() == Position.IN_NUMBER) ? OPEN_NUMBER_TOKENS : 0;
			this.limit = this.used + Math.clamp((long) ClosingPlan.room(document, left) + forNumber, 1, left);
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
		interrupt();
		placeholders.forEach((placeholder) -> reportFilled(placeholder.pointer()));
		for (int token : WindDown.endingTokens(document)) {
			impose(token);
		}
		if (!this.finished) {
			settle();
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
		this.listener.onRelease(this.windDown.releaseWith(this.output.take()));
	}

	private void end(Outcome outcome) {
		if (outcome == Outcome.TRUNCATED) {
			report(FallbackEvent.Type.TRUNCATED, pointerOrRoot(), "The output is incomplete: " + this.pressure);
		}
		else if (outcome == Outcome.CLOSED_EARLY && this.spec.isConstrained()) {
			report(FallbackEvent.Type.CLOSED_EARLY, (this.interruptedAt != null) ? this.interruptedAt : pointerOrRoot(),
					"The output was wound down: " + this.pressure);
		}
		this.finished = true;
		this.listener.onEnd(outcome);
	}

	private void interrupt() {
		if (this.interruptedAt == null) {
			this.interruptedAt = pointerOrRoot();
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

	/**
	 * @param position how many tokens the reply had before the forced one
	 * @param document as it stood then
	 */
	private record ForcedStep(int position, int token, Document document, int call) {
	}

}
