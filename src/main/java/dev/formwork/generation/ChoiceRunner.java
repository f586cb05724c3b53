package dev.formwork.generation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import dev.formwork.constraint.ConstraintReport;
import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OnConflict;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.confidence.Transcript;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.generation.Completion.FinishReason;
import dev.formwork.generation.FallbackRecorder.Finding;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.prompt.PromptWriter;
import dev.formwork.generation.scheduler.Sequence;
import dev.formwork.generation.scheduler.SequenceEvent;
import org.jspecify.annotations.Nullable;

import org.springframework.util.function.SingletonSupplier;

/**
 * Produces one of a request's {@code n} choices, on the request's thread.
 * <p>
 * An attempt is one sequence. Its events go to a {@link ReplyAssembler}, and its
 * conflicts to {@link Lookaheads}. Once the sequence and its lookaheads have ended, the
 * validator checks the result. That can fail only on a keyword that the grammar leaves to
 * the validator, or after a fault in the engine. In the first case the model is shown its
 * reply and the complaint, such as "At /tags: must have only unique items", and makes
 * another attempt. A streamed reply cannot be taken back, so it has only one. So has the
 * reply to a raw prompt, which has no turn for a complaint.
 */
final class ChoiceRunner {

	private static final int MAX_ATTEMPTS = 3;

	private final String requestId;

	private final int index;

	private final GenerationRequest request;

	private final OutputPlan plan;

	private final PromptWriter prompts;

	private final SequenceLauncher launcher;

	private final FallbackRecorder fallbacks;

	private final SplittableRandom random;

	private final Mailbox.Route mailbox;

	/** The current one is last. */
	private final List<Attempt> attempts = new ArrayList<>();

	private @Nullable Completion completion;

	ChoiceRunner(String requestId, int index, GenerationRequest request, OutputPlan plan, PromptWriter prompts,
			SequenceLauncher launcher, FallbackRecorder fallbacks, SplittableRandom random, Mailbox.Route mailbox) {
		this.requestId = requestId;
		this.index = index;
		this.request = request;
		this.plan = plan;
		this.prompts = prompts;
		this.launcher = launcher;
		this.fallbacks = fallbacks;
		this.random = random;
		this.mailbox = mailbox;
	}

	void start(int[] prompt) {
		this.fallbacks.recordAll(this.plan.repairsInAnswer(), this.plan.answer());
		// The prompt shows every tool to the model, so each repair counts, called or not.
		this.plan.tools().forEach((name, schema) -> this.fallbacks.recordAll(this.plan.repairsInTool(name), schema));
		this.fallbacks.recordAll(this.plan.relaxedInAnswer(), this.plan.answer());
		startAttempt(prompt);
	}

	private void startAttempt(int[] prompt) {
		int number = this.attempts.size();
		Lookaheads lookaheads = new Lookaheads(this.plan, this.launcher, prompt, (event) -> this.mailbox.post(event,
				(listener) -> onLookaheadEvent(this.attempts.get(number), event, listener)));
		ReplyAssembler reply = new ReplyAssembler(this.index, this.request.stop());
		// This comes last, since only a sequence that has its attempt can be cancelled.
		SequenceLauncher.Launched launched = this.launcher.startReply(this.index, prompt, this.random.split(),
				(event) -> this.mailbox.post(event,
						(listener) -> onReplyEvent(this.attempts.get(number), event, listener)));
		this.attempts.add(new Attempt(launched, reply, lookaheads));
	}

	private void onReplyEvent(Attempt attempt, SequenceEvent event, Consumer<GenerationEvent> listener) {
		if (!isUnderWay(attempt)) {
			return;
		}
		switch (event) {
			case SequenceEvent.Token token -> {
				attempt.lookaheads.addToReply(token.id());
				attempt.reply.add(token, whileWriting(listener));
			}
			case SequenceEvent.Drafted(int guesses) -> attempt.guesses += guesses;
			case SequenceEvent.Conflicted(Conflict conflict) -> attempt.lookaheads.add(conflict);
			case SequenceEvent.Release(List<Piece> pieces) ->
				pieces.forEach((piece) -> attempt.reply.add(piece, whileWriting(listener)));
			case SequenceEvent.Fallback(FallbackEvent fallback) ->
				this.fallbacks.record(new Finding(fallback, attempt.trace.schema()));
			case SequenceEvent.End(Outcome outcome) -> attempt.outcome = outcome;
			case SequenceEvent.Dropped(String reason) -> throw new GenerationException(Kind.MODEL_UNAVAILABLE, reason);
		}
		finishIfEnded(attempt, listener);
	}

	private void onLookaheadEvent(Attempt attempt, SequenceEvent event, Consumer<GenerationEvent> listener) {
		if (isUnderWay(attempt)) {
			attempt.lookaheads.accept(event);
			finishIfEnded(attempt, listener);
		}
	}

	/** After a stop string, events arrive until the scheduler sees the cancellation. */
	private boolean isUnderWay(Attempt attempt) {
		return this.completion == null && attempt.equals(this.attempts.getLast());
	}

	private void finishIfEnded(Attempt attempt, Consumer<GenerationEvent> listener) {
		if (attempt.reply.isStopped()) {
			cancel();
			finish(attempt, Outcome.COMPLETE, listener);
		}
		else if (attempt.outcome != null && attempt.lookaheads.isIdle()) {
			finish(attempt, attempt.outcome, listener);
		}
	}

	/** Validates an attempt, and then completes the choice, retries or throws. */
	private void finish(Attempt attempt, Outcome outcome, Consumer<GenerationEvent> listener) {
		ReplyAssembler reply = attempt.reply;
		reply.finish(whileWriting(listener));
		Optional.ofNullable(attempt.trace.schema())
			.ifPresent((schema) -> schema.cached().countReply(outcome != Outcome.COMPLETE));
		List<ToolCall> calls = reply.calls();
		String content = prefill() + reply.content();
		calls.forEach(this::recordRelaxedKeywords);
		boolean whole = outcome == Outcome.COMPLETE || outcome == Outcome.CLOSED_EARLY;
		List<Finding> complaints = whole ? validate(content, calls) : List.of();
		complaints.forEach(this.fallbacks::record);
		boolean rejected = outcome == Outcome.COMPLETE && !complaints.isEmpty();
		// The values of a rejected attempt never reach the client as an answer.
		Map<Integer, List<Finding>> byCall = rejected ? Map.of() : attempt.lookaheads.overruledIn(content, calls);
		List<Finding> overruled = byCall.values().stream().flatMap(List::stream).filter(this::isNotFilled).toList();
		overruled.forEach(this.fallbacks::record);
		boolean valid = whole && complaints.isEmpty();
		List<FallbackEvent> events = this.fallbacks.events();
		Supplier<ReplyReview> reviewed = SingletonSupplier.of(() -> ReplyReview.of(reply, attempt.transcript, this.plan,
				this.request.messages(), events, byCall, valid));
		boolean asked = this.plan.spec().constraints().needsConfidence();
		ReplyReview review = asked ? reviewed.get() : ReplyReview.none(reply);
		review.withheld().forEach(this.fallbacks::record);
		Completion result = completionOf(reply, review, outcome, valid);
		boolean recorded = asked || (attempt.trace.wantsFields() && reply.tokens() <= ReplyReview.LONGEST_UNASKED);
		attempt.trace.finish(result, () -> recorded ? reviewed.get().documents() : List.of());
		if (outcome == Outcome.FAILED || (!complaints.isEmpty() && hasEngineFault())) {
			throw new GenerationException(Kind.ENGINE_FAULT, "The engine failed while it was writing this reply. "
					+ "The request is not at fault; the server's log has the cause under " + this.requestId + ".",
					result);
		}
		if (rejected) {
			retry(result, describe(complaints));
			return;
		}
		if (!overruled.isEmpty() && this.plan.spec().constraints().onConflict() == OnConflict.FAIL) {
			throw new GenerationException(Kind.VALUE_OVERRULED,
					"The schema changed what the model wrote, and on_conflict is \"fail\". "
							+ describe(overruled.subList(0, 1)),
					result);
		}
		this.completion = result;
		if (holdsDocuments()) {
			result.replay(this.index, only(this::isOfDocument, listener));
		}
		listener.accept(new GenerationEvent.Finished(this.index, result));
	}

	/**
	 * Whether a value may yet be withheld when the reply ends. A stream then gets no part
	 * of a document until all of it is settled.
	 */
	private boolean holdsDocuments() {
		return this.plan.spec().constraints().minConfidence() > 0;
	}

	private Consumer<GenerationEvent> whileWriting(Consumer<GenerationEvent> listener) {
		return only((event) -> !holdsDocuments() || !isOfDocument(event), listener);
	}

	private boolean isOfDocument(GenerationEvent event) {
		return !(event instanceof GenerationEvent.Reasoning)
				&& (!(event instanceof GenerationEvent.Content) || this.plan.answer() != null);
	}

	private static Consumer<GenerationEvent> only(Predicate<GenerationEvent> wanted,
			Consumer<GenerationEvent> listener) {
		return (event) -> {
			if (wanted.test(event)) {
				listener.accept(event);
			}
		};
	}

	/** Each is recorded once, however often its tool is called. */
	private void recordRelaxedKeywords(ToolCall call) {
		for (FallbackEvent event : this.plan.relaxedInTool(call.name())) {
			if (!this.fallbacks.has(event::equals)) {
				this.fallbacks.record(new Finding(event, this.plan.tool(call.name())));
			}
		}
	}

	private List<Finding> validate(String content, List<ToolCall> calls) {
		if (calls.isEmpty() && this.plan.answer() != null) {
			return this.plan.checkAnswer(content)
				.map((event) -> new Finding(event, this.plan.answer()))
				.stream()
				.toList();
		}
		return calls.stream()
			.flatMap((call) -> this.plan.checkArguments(call.name(), call.arguments())
				.map((event) -> new Finding(event, this.plan.tool(call.name())))
				.stream())
			.toList();
	}

	/**
	 * A placeholder is already reported as filled, so it is not reported as overruled.
	 */
	private boolean isNotFilled(Finding overruled) {
		return !this.fallbacks.has((event) -> event.type() == FallbackEvent.Type.VALUE_FILLED
				&& event.pointer().equals(overruled.event().pointer()));
	}

	private boolean hasEngineFault() {
		return this.fallbacks.has((event) -> event.type() == FallbackEvent.Type.ENGINE_FAULT);
	}

	private Completion completionOf(ReplyAssembler reply, ReplyReview review, Outcome outcome, boolean valid) {
		List<ToolCall> calls = review.calls();
		FinishReason reason = (outcome != Outcome.COMPLETE) ? FinishReason.LENGTH
				: calls.isEmpty() ? FinishReason.STOP : FinishReason.TOOL_CALLS;
		ConstraintReport report = (this.request.output().isConstrained() || !this.fallbacks.events().isEmpty())
				? new ConstraintReport(valid, reply.forcedTokens(), this.fallbacks.events(),
						this.plan.spec().constraints().fields() ? review.fields() : null)
				: null;
		return new Completion(reply.reasoning(), review.content(), calls, reply.logprobs(), reason, report,
				reply.stopString());
	}

	private String prefill() {
		return this.plan.spec().opening().prefill();
	}

	private void retry(Completion rejected, String complaints) {
		GenerationException invalid = new GenerationException(Kind.OUTPUT_INVALID,
				"The output does not match the schema after %d %s. %s".formatted(this.attempts.size(),
						(this.attempts.size() == 1) ? "try" : "tries", complaints),
				rejected);
		if (this.request.streamed() || this.plan.spec().opening().raw() || this.attempts.size() == MAX_ATTEMPTS) {
			throw invalid;
		}
		int[] prompt;
		try {
			prompt = this.prompts.writeRetry(this.request.messages(),
					new Message(Role.ASSISTANT, prefill() + rejected.content(), null, rejected.calls(), null),
					complaints);
		}
		catch (GenerationException noRoomForComplaint) {
			throw invalid;
		}
		startAttempt(prompt);
	}

	private static String describe(List<Finding> findings) {
		return findings.stream()
			.map(Finding::event)
			.map((event) -> "At " + (event.pointer().isEmpty() ? "the root" : event.pointer()) + ": " + event.detail())
			.collect(Collectors.joining("\n"));
	}

	void cancel() {
		for (Attempt attempt : this.attempts) {
			attempt.sequence.cancel();
			attempt.lookaheads.cancel();
		}
	}

	/** Null until the choice is finished. */
	@Nullable Completion completion() {
		return this.completion;
	}

	int cachedTokens() {
		return this.attempts.getFirst().trace.cachedTokens();
	}

	int completionTokens() {
		return this.attempts.stream().mapToInt((attempt) -> attempt.reply.tokens()).sum();
	}

	int reasoningTokens() {
		return this.attempts.stream().mapToInt((attempt) -> attempt.reply.reasoningTokens()).sum();
	}

	int acceptedGuesses() {
		return this.attempts.stream().mapToInt((attempt) -> attempt.reply.guessedTokens()).sum();
	}

	int rejectedGuesses() {
		return this.attempts.stream()
			.mapToInt((attempt) -> Math.max(0, attempt.guesses - attempt.reply.guessedTokens()))
			.sum();
	}

	private static final class Attempt {

		private final Sequence sequence;

		private final SequenceTrace trace;

		private final Transcript transcript;

		private final ReplyAssembler reply;

		private final Lookaheads lookaheads;

		/** Null until the sequence ends. Its lookaheads may still be running then. */
		private @Nullable Outcome outcome;

		private int guesses;

		Attempt(SequenceLauncher.Launched launched, ReplyAssembler reply, Lookaheads lookaheads) {
			this.sequence = launched.sequence();
			this.trace = launched.trace();
			this.transcript = launched.transcript();
			this.reply = reply;
			this.lookaheads = lookaheads;
		}

	}

}
