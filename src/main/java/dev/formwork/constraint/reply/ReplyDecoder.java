package dev.formwork.constraint.reply;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

import dev.formwork.cfg.CfgMatcher;
import dev.formwork.cfg.QuotedTextMatcher;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.DecodingListener;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OnBudget;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.conflict.TokenOdds;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.grammar.Ending.Placeholder;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.TokenMatcher;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Decides each token of one reply. The public methods are those of
 * {@link dev.formwork.constraint.JsonSchemaLogitsProcessor}, which documents them.
 * <p>
 * A token is never read by the current {@link Phase}, but by a copy, in a {@link Trial}.
 * The copy replaces the phase only if the token is committed. So {@link WindDown} can
 * turn a token down after seeing where it leads, and a fault leaves a good state to close
 * the document from.
 * <p>
 * Say that the reply stands at <code>{"story":"It was</code> with two tokens left, and
 * the model samples {@code dark}. The trial shows an ending, <code>"}</code>, that still
 * fits, so the token is committed and its bytes go to the listener. The model's next word
 * would leave no room, so its trial is dropped and <code>"}</code> is imposed instead.
 */
@Internal
public final class ReplyDecoder {

	/** Reasoning leaves a third of the budget for the answer, but no more than this. */
	private static final int AMPLE_ANSWER_TOKENS = 1024;

	/** The closing marker and the blank line after it. */
	private static final int REASONING_EXIT_TOKENS = 3;

	/** Stops an ending that is written at once from being a flood. */
	private static final int LONGEST_ENDING_AT_ONCE = 1 << 16;

	/** For the rest of a value that is under way in a hurried reply. */
	private static final int OPEN_VALUE_TOKENS = 24;

	private final OutputSpec spec;

	private final Lexicon lexicon;

	private final DecodingListener listener;

	private final WindDown windDown;

	private final int maxCalls;

	private final Set<FallbackEvent> reported = new HashSet<>();

	private final ValueWatch values;

	private Phase phase;

	/** The most tokens that the reply may have. Hurrying lowers it. */
	private int limit;

	private int reasoningLimit;

	private int used;

	/** The latest token, or -1. */
	private int previous = -1;

	/** The next of the forced tokens, if it is left to the model to confirm; or -1. */
	private int withheld = -1;

	private int calls;

	/** Why the sequence may have to end before the model is done. */
	private String pressure = "max_tokens was reached";

	private boolean hurried;

	/** Whether hurrying has lowered the limit for a document yet. */
	private boolean tightened;

	/** Where the model was first interrupted for lack of tokens or time, if it was. */
	private @Nullable String interruptedAt;

	private boolean finished;

	private ReplyDecoder(OutputSpec spec, Lexicon lexicon, Phase start, int maxCalls, int maxTokens,
			DecodingListener listener) {
		this.spec = spec;
		this.lexicon = lexicon;
		this.listener = listener;
		this.windDown = new WindDown(spec.constraints().onBudget());
		this.values = new ValueWatch(listener::onConflict);
		this.maxCalls = maxCalls;
		this.phase = start;
		this.limit = maxTokens;
		this.reasoningLimit = Boolean.FALSE.equals(spec.thinks()) ? 0 : spec.thinking().budget();
	}

	public static ReplyDecoder forReply(OutputPlan plan, int[] prompt, int maxTokens, DecodingListener listener) {
		ReplyLayout layout = new ReplyLayout(plan, prompt);
		ReplyDecoder decoder = new ReplyDecoder(plan.spec(), plan.dialect().lexicon(), layout.start(),
				layout.maxCalls(), maxTokens, listener);
		if (decoder.reasoningLimit > 0 && plan.spec().isConstrained()) {
			int room = Math.max(layout.roomForDocument(maxTokens), Math.min(maxTokens / 3, AMPLE_ANSWER_TOKENS));
			decoder.reasoningLimit = Math.min(decoder.reasoningLimit, maxTokens - room - REASONING_EXIT_TOKENS);
		}
		return decoder;
	}

	/** Why a reply under this plan cannot begin with its prefill, if it cannot. */
	public static Optional<String> prefillFault(OutputPlan plan) {
		return plan.spec().opening().prefill().isEmpty() ? Optional.empty()
				: new ReplyLayout(plan, new int[0]).prefillFault();
	}

	public static ReplyDecoder forLookahead(OutputPlan plan, Conflict conflict, int maxTokens,
			DecodingListener listener) {
		OutputSpec free = new OutputSpec(null, List.of(), plan.spec().toolUse(), new OutputSpec.Thinking(false, 0),
				plan.spec().constraints());
		Lexicon lexicon = plan.dialect().lexicon();
		return new ReplyDecoder(free, lexicon, new Phase.Lookahead(lexicon, conflict, Bytes.NONE), 1, maxTokens,
				listener);
	}

	public boolean isFinished() {
		return this.finished;
	}

	public void writeUnasked(boolean forcing) {
		writeUnasked(forcing, (_) -> true);
	}

	public void writeUnasked(boolean forcing, int logitRows) {
		writeUnasked(forcing, (token) -> noteForJudging(token, logitRows));
	}

	private void writeUnasked(boolean forcing, IntPredicate mayForce) {
		if (this.phase instanceof Phase.Finished && !this.finished) {
			// The prefill is a whole answer.
			end(Outcome.COMPLETE);
		}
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

	/** Returns false if the next pass could not judge all that is forced by then. */
	private boolean noteForJudging(int token, int logitRows) {
		Document judged = (this.phase instanceof Document document && ValueWatch.judgesForced(document, token))
				? document : null;
		if (judged == null && !this.values.hasUnjudged()) {
			return true;
		}
		Trial trial = tryToken(token, Origin.FORCED);
		if (trial == null || endsReply(trial.after()) || !this.values.hasRoomAt(this.used, logitRows)) {
			return false;
		}
		if (judged != null) {
			this.values.awaitLogits(stepIn(judged), token);
		}
		return true;
	}

	public int[] unjudgedPositions() {
		return this.values.unjudgedPositions();
	}

	public int firstUnjudgedPosition() {
		return this.values.firstUnjudgedPosition();
	}

	public void judgeForced(float[] logits) {
		this.values.judgeForced(logits);
	}

	public void allow(AllowedTokens allowed) {
		this.phase.allow(allowed);
		if (this.withheld >= 0 && allowed.contains(this.withheld)) {
			// The model may choose a longer token, but not a shorter one. Splitting ":"
			// would leave a lone quote, which a model takes for a closing one.
			this.lexicon.removeShorter(this.withheld, allowed);
		}
	}

	public boolean needsAllLogits() {
		if (this.phase instanceof Sentence sentence) {
			return !sentence.matcher().canEnd();
		}
		return this.phase instanceof Document document && (ConflictFinder.judges(document)
				|| (this.withheld >= 0 && ConflictFinder.opensStringFromKey(document, this.withheld)));
	}

	public void adjust(float[] logits, AllowedTokens allowed) {
		if (this.phase instanceof Sentence sentence) {
			if (needsAllLogits()) {
				ValueSteering.narrow(sentence, new TokenOdds(logits, this.lexicon.size()), allowed);
			}
			this.windDown.limitResamples(allowed.count());
		}
		if (!(this.phase instanceof Document document)) {
			return;
		}
		boolean judged = needsAllLogits();
		if (judged) {
			this.phase = this.values.judge(stepIn(document), logits, allowed, !this.windDown.isHopeless());
		}
		if (judged || allowed.count() > this.lexicon.size() / 2) {
			ValueSteering.creditClosingQuote(document, logits, allowed);
		}
	}

	private ValueWatch.Step stepIn(Document document) {
		int call = document.awaitsName() ? this.calls : this.calls - 1;
		return new ValueWatch.Step(document, this.used, (document.channel() == Channel.ARGUMENTS) ? call : -1);
	}

	public boolean offer(int token) {
		if (this.spec.isConstrained() && this.phase instanceof Prose prose && prose.isReasoning()
				&& this.lexicon.vocabulary().isEnd(token)) {
			// The model is done thinking, but has yet to answer.
			endReasoning(prose);
			return true;
		}
		return propose(token, Origin.SAMPLED);
	}

	public void hurry(String reason) {
		this.pressure = reason;
		this.hurried = true;
		this.reasoningLimit = 0;
	}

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
		if (this.phase instanceof Sentence sentence) {
			ClosingPlan plan = ClosingPlan.of(sentence, LONGEST_ENDING_AT_ONCE);
			return plan != null && plan.values() == 0;
		}
		return this.phase instanceof Document document && document.matcher().endingLength() <= LONGEST_ENDING_AT_ONCE
				&& !lacksValue(document);
	}

	/** An ending that is too much work to find is taken to lack one. */
	private static boolean lacksValue(Document document) {
		return document.matcher().endingLength() == Integer.MAX_VALUE
				|| document.matcher().endingInParts().hasPlaceholder();
	}

	public void finish(String reason) {
		boolean needsModel = (this.phase instanceof Document document)
				? document.channel() == Channel.ARGUMENTS && lacksValue(document)
				: this.calls == 0 && this.spec.toolUse().required();
		this.pressure = reason;
		if (needsModel || this.phase.awaitsName()) {
			hurry(reason);
		}
		else if (!closeNow()) {
			runOut();
		}
	}

	public Snapshot snapshot() {
		return new Snapshot(this.phase, this.lexicon);
	}

	public void recover(Throwable fault) {
		this.pressure = "the engine failed";
		try {
			report(FallbackEvent.Type.ENGINE_FAULT, pointerOrRoot(), (fault instanceof GrammarException)
					? String.valueOf(fault.getMessage()) : "The engine failed: " + fault);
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

	/** Returns false if the token is turned down, and nothing is written in its place. */
	private boolean propose(int token, Origin origin) {
		Trial trial = tryToken(token, origin);
		if (trial != null && this.phase instanceof Sentence sentence) {
			return apply(this.windDown.judge(sentence, (trial.after() instanceof Sentence next) ? next : null,
					this.limit - this.used), trial);
		}
		if (!(this.phase instanceof Document document)) {
			if (trial != null && trial.after() instanceof Document next && this.calls > 0 && !hasRoomFor(next)) {
				// The reply ends with the calls so far, since one more could not be
				// finished.
				runOut();
			}
			else if (trial != null) {
				this.windDown.reset();
				commit(trial);
			}
			return trial != null;
		}
		if (trial == null) {
			throw new IllegalStateException("The matcher refused a token that it had allowed");
		}
		int budget = this.limit - this.used - document.tokensForName();
		return apply(this.windDown.judge(document, this.lexicon.symbols(token), trial.after(), budget), trial);
	}

	private boolean apply(WindDown.Verdict verdict, Trial trial) {
		switch (verdict) {
			case WindDown.Keep _ -> commit(trial);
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

	/**
	 * Reads a token with a copy of the phase. Only a sampled token is read as the model
	 * meant it; the server's own are read to the letter.
	 * @return null if the token may not come here
	 */
	private @Nullable Trial tryToken(int token, Origin origin) {
		Trial asMeant = (origin == Origin.SAMPLED && this.phase instanceof Document) ? read(token, origin, true) : null;
		return (asMeant != null) ? asMeant : read(token, origin, false);
	}

	private @Nullable Trial read(int token, Origin origin, boolean asMeant) {
		Output.Pending output = new Output.Pending();
		Phase reader = this.phase.copy();
		Phase after = (asMeant && reader instanceof Document document)
				? document.readAsMeant(this.lexicon.symbols(token), output) : reader.read(token, this.lexicon, output);
		return (after != null) ? new Trial(token, origin, reader, after, output.pieces()) : null;
	}

	private void impose(int token) {
		Trial trial = tryToken(token, Origin.CLOSING);
		if (trial == null) {
			throw new IllegalStateException("The matcher refused its own ending");
		}
		commit(trial);
	}

	private void commit(Trial trial) {
		int token = trial.token();
		Phase after = trial.after();
		// Once the client has a call's name, the arguments so far cannot be taken back.
		boolean namesCall = this.phase.awaitsName() && !after.awaitsName();
		int left = this.limit - this.used - 1 - ((after instanceof Document next) ? next.tokensForName() : 0);
		List<Piece> pieces = (trial.origin() == Origin.CLOSING || namesCall) ? this.windDown.releaseWith(trial.pieces())
				: this.windDown.pass(this.phase, this.lexicon.symbols(token), after, trial.pieces(), left);
		this.phase = after;
		this.previous = token;
		this.withheld = -1;
		this.used++;
		for (Piece piece : pieces) {
			this.calls += (piece.channel() == Channel.CALL) ? 1 : 0;
		}
		this.listener.onToken(token, trial.origin(), pieces);
		if (trial.reader() instanceof Document document) {
			reportCap(document.matcher().reachedCap(), document.matcher()::pointer);
		}
		else if (after instanceof Sentence sentence && sentence.hasLongBlankRun() && trial.origin() == Origin.SAMPLED) {
			reportCap(Matcher.Cap.WHITESPACE, () -> "");
		}
		if (endsReply(after)) {
			end((this.interruptedAt != null) ? Outcome.CLOSED_EARLY : Outcome.COMPLETE);
		}
		if (!this.finished && this.used >= this.limit) {
			runOut();
		}
	}

	private boolean endsReply(Phase after) {
		return !(after instanceof Document) && !(after instanceof Sentence) && !after.awaitsName()
				&& (after instanceof Phase.Finished || this.calls >= this.maxCalls || this.interruptedAt != null);
	}

	private void endReasoning(Prose reasoning) {
		for (int token : this.lexicon.encode(reasoning.exit())) {
			if (!this.finished) {
				impose(token);
			}
		}
	}

	/**
	 * Brings the limit down to what the reply needs in order to be valid. It does so at
	 * every step, since the reserve for a long value is generous, and a model that has
	 * reached {@code minLength} early would spend the rest too.
	 */
	private void tighten() {
		if (this.phase instanceof Document document && this.spec.constraints().onBudget() != OnBudget.CUT) {
			int left = this.limit - this.used;
			int forValue = (this.tightened || document.cursor().position() == Position.IN_NUMBER) ? OPEN_VALUE_TOKENS
					: 0;
			this.limit = this.used + Math.clamp((long) ClosingPlan.room(document, left) + forValue, 1, left);
			this.tightened = true;
		}
		else if (this.phase instanceof Sentence sentence && this.spec.constraints().onBudget() != OnBudget.CUT) {
			int left = this.limit - this.used;
			this.limit = this.used + Math
				.clamp((long) ClosingPlan.room(sentence, left) + (this.tightened ? OPEN_VALUE_TOKENS : 0), 1, left);
			this.tightened = true;
		}
		else if (!this.tightened && (this.phase instanceof Document || this.phase instanceof Sentence
				|| (!owesDocument() && !this.phase.awaitsName()))) {
			runOut();
		}
	}

	private boolean owesDocument() {
		return this.calls == 0 && (this.spec.answer() != null || this.spec.toolUse().required());
	}

	/**
	 * Writes the shortest ending at once, whatever the budget.
	 * @return false if there is none, or it would make up a tool's name or arguments
	 */
	private boolean closeNow() {
		this.limit = Integer.MAX_VALUE;
		if (this.spec.answer() != null && this.phase instanceof Prose reasoning) {
			endReasoning(reasoning);
		}
		settle();
		TokenMatcher matcher = snapshot().tokenMatcher();
		if (matcher != null && matcher.endingLength() > LONGEST_ENDING_AT_ONCE) {
			this.pressure += ", and no valid ending of up to " + LONGEST_ENDING_AT_ONCE + " bytes was found";
			return false;
		}
		if (this.phase instanceof Sentence sentence) {
			ClosingPlan plan = Objects.requireNonNull(ClosingPlan.of(sentence, LONGEST_ENDING_AT_ONCE));
			closeWith(plan.firstSteps().stream().mapToInt(ClosingPlan.Step::token).toArray(),
					(plan.values() > 0) ? List.of("") : List.of());
			return true;
		}
		if (!(this.phase instanceof Document document)) {
			return false;
		}
		List<Placeholder> placeholders = document.matcher().ending().placeholders();
		if (document.awaitsName() || (document.channel() == Channel.ARGUMENTS && !placeholders.isEmpty())) {
			return false;
		}
		closeWith(WindDown.endingTokens(document), placeholders.stream().map(Placeholder::pointer).toList());
		return true;
	}

	private void closeWith(int[] ending, List<String> filled) {
		interrupt();
		filled.forEach(this::reportFilled);
		for (int token : ending) {
			impose(token);
		}
		if (!this.finished) {
			settle();
			end(Outcome.CLOSED_EARLY);
		}
	}

	/** Ends the sequence where it stands. */
	private void runOut() {
		settle();
		TokenMatcher matcher = snapshot().tokenMatcher();
		boolean whole = (matcher != null) ? matcher.canEnd() && this.spec.constraints().onBudget() != OnBudget.CUT
				: !owesDocument();
		// A call with no name is dropped, which leaves the calls before it whole.
		end((this.phase.awaitsName() ? this.calls > 0 : whole) ? Outcome.CLOSED_EARLY : Outcome.TRUNCATED);
	}

	/** Gives the client all that is held back, since no more tokens will decide it. */
	private void settle() {
		Output.Pending output = new Output.Pending();
		this.phase = this.phase.settle(output);
		this.listener.onRelease(this.windDown.releaseWith(output.pieces()));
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

	private void reportCap(Matcher.@Nullable Cap cap, Supplier<String> pointer) {
		if (cap == Matcher.Cap.WHITESPACE) {
			report(FallbackEvent.Type.WHITESPACE_CAPPED, pointer.get(), "A run of whitespace reached its cap");
		}
		else if (cap == Matcher.Cap.DIGITS) {
			report(FallbackEvent.Type.DIGITS_CAPPED, pointer.get(), "A run of digits reached its cap");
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
	 * What a token would do.
	 *
	 * @param reader the copy of the phase that began to read it
	 * @param after the phase that it leads to, which is another if the reader ended
	 * @param pieces what it writes for the client
	 */
	private record Trial(int token, Origin origin, Phase reader, Phase after, List<Piece> pieces) {
	}

	/** A committed phase. Those never change, so any thread may ask about one. */
	public static final class Snapshot {

		private final Phase phase;

		private final Lexicon lexicon;

		private Snapshot(Phase phase, Lexicon lexicon) {
			this.phase = phase;
			this.lexicon = lexicon;
		}

		Phase phase() {
			return this.phase;
		}

		public Optional<Matcher> matcher() {
			return (this.phase instanceof Document document) ? Optional.of(document.matcher().copy())
					: Optional.empty();
		}

		private @Nullable TokenMatcher tokenMatcher() {
			return switch (this.phase) {
				case Document document -> document.matcher();
				case Sentence sentence -> sentence.matcher();
				default -> null;
			};
		}

		/**
		 * A matcher of the caller's own, if a context-free grammar governs what comes
		 * next.
		 */
		public Optional<CfgMatcher> grammarMatcher() {
			return Optional.ofNullable(switch (tokenMatcher()) {
				case CfgMatcher answer -> answer.copy();
				case QuotedTextMatcher input when input.isInGrammarText() -> input.text();
				case null, default -> null;
			});
		}

		public boolean isReasoning() {
			return this.phase instanceof Prose prose && prose.isReasoning();
		}

		public int stringLength() {
			return (this.phase instanceof Document document) ? document.cursor().stringLength() : -1;
		}

		public String expected() {
			return this.phase.expected();
		}

		public int allowedTokens() {
			AllowedTokens allowed = new AllowedTokens(this.lexicon.size());
			this.phase.copy().allow(allowed);
			return allowed.count();
		}

	}

}
