package dev.formwork.generation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

import dev.formwork.constraint.ConstraintReport;
import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OnConflict;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.generation.Completion.FinishReason;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.Message.Role;
import org.jspecify.annotations.Nullable;

/**
 * Sees one choice through on its request's thread: follows its sequence, has the
 * validator check the result, and tries again if that fails.
 */
final class Choice {

	private static final int MAX_TRIES = 3;

	private final int index;

	private final Job job;

	private final SplittableRandom random;

	private final Executor mailbox;

	private final Consumer<GenerationEvent> events;

	private final List<FallbackEvent> fallbacks = new ArrayList<>();

	/** The latest is last. */
	private final List<Try> tries = new ArrayList<>();

	private @Nullable Completion completion;

	/**
	 * @param mailbox runs on the request's thread what the model's thread hands it
	 */
	Choice(int index, Job job, SplittableRandom random, Executor mailbox, Consumer<GenerationEvent> events) {
		this.index = index;
		this.job = job;
		this.random = random;
		this.mailbox = mailbox;
		this.events = events;
	}

	void start(int[] prompt) {
		this.job.plan().eventsAtStart().forEach(this::record);
		begin(prompt);
	}

	private void begin(int[] prompt) {
		Sequence sequence = this.job.submit(this.index, prompt, this.random.split(),
				(update) -> this.mailbox.execute(() -> accept(update)));
		this.tries.add(new Try(sequence, new Draft(this.index, this.job.request().stop(), this.events),
				new Lookaheads(this.job, prompt, this.mailbox)));
	}

	private void accept(Update update) {
		if (this.completion != null) {
			// After a stop string the model writes on until it learns of it.
			return;
		}
		switch (update) {
			case Update.Token token -> {
				lookaheads().addToReply(token.id());
				draft().add(token);
			}
			case Update.Conflicted(Conflict conflict) -> lookaheads().follow(conflict);
			case Update.Release(List<Piece> pieces) -> pieces.forEach(draft()::add);
			case Update.Fallback(FallbackEvent event) -> record(event);
			case Update.End(Outcome outcome) -> lookaheads().whenDone(() -> finish(outcome));
			case Update.Dropped _ -> throw new GenerationException(Kind.MODEL_UNAVAILABLE,
					"The model stopped before the reply was complete.");
		}
		if (this.completion == null && draft().isStopped()) {
			cancel();
			finish(Outcome.COMPLETE);
		}
	}

	private void finish(Outcome outcome) {
		draft().finish();
		Optional.ofNullable(this.tries.getLast().sequence().trace().schema())
			.ifPresent((schema) -> schema.cached().countReply(outcome != Outcome.COMPLETE));
		List<ToolCall> calls = draft().calls();
		calls.stream()
			.flatMap((call) -> this.job.plan().relaxedInTool(call.name()).stream())
			.filter((event) -> !this.fallbacks.contains(event))
			.forEachOrdered(this::record);
		boolean whole = outcome == Outcome.COMPLETE || outcome == Outcome.CLOSED_EARLY;
		List<FallbackEvent> complaints = whole ? validate(calls) : List.of();
		complaints.forEach(this::record);
		// The values of a try that is rejected never reach the client as an answer.
		List<FallbackEvent> overruled = (outcome == Outcome.COMPLETE && !complaints.isEmpty()) ? List.of()
				: lookaheads().overruledIn(draft().content(), calls).stream().filter(this::isNotFilled).toList();
		overruled.forEach(this::record);
		FinishReason reason = (outcome != Outcome.COMPLETE) ? FinishReason.LENGTH
				: calls.isEmpty() ? FinishReason.STOP : FinishReason.TOOL_CALLS;
		ConstraintReport report = this.job.plan().spec().isConstrained() ? new ConstraintReport(
				whole && complaints.isEmpty(), draft().forcedTokens(), List.copyOf(this.fallbacks)) : null;
		Completion result = new Completion(draft().reasoning(), draft().content(), calls, draft().logprobs(), reason,
				report);
		if (outcome == Outcome.FAILED || (!complaints.isEmpty() && metFault())) {
			throw new GenerationException(Kind.ENGINE_FAULT, "The engine failed while it was writing this reply. "
					+ "The request is not at fault; the server's log has the cause under " + this.job.id() + ".",
					result);
		}
		if (outcome == Outcome.COMPLETE && !complaints.isEmpty()) {
			retry(result, complaints);
			return;
		}
		if (!overruled.isEmpty() && this.job.plan().spec().constraints().onConflict() == OnConflict.FAIL) {
			throw new GenerationException(Kind.VALUE_OVERRULED,
					"The schema changed what the model wrote, and on_conflict is \"fail\". "
							+ Instructions.describe(overruled.subList(0, 1)),
					result);
		}
		this.completion = result;
		this.events.accept(new GenerationEvent.Finished(this.index, result));
	}

	private List<FallbackEvent> validate(List<ToolCall> calls) {
		OutputPlan plan = this.job.plan();
		if (calls.isEmpty() && plan.answer() != null) {
			return plan.checkAnswer(draft().content()).stream().toList();
		}
		return calls.stream().flatMap((call) -> plan.checkArguments(call.name(), call.arguments()).stream()).toList();
	}

	/** A placeholder's own event says that the value is not the model's. */
	private boolean isNotFilled(FallbackEvent overruled) {
		return this.fallbacks.stream()
			.noneMatch((event) -> event.type() == FallbackEvent.Type.VALUE_FILLED
					&& event.pointer().equals(overruled.pointer()));
	}

	private boolean metFault() {
		return this.fallbacks.stream().anyMatch((event) -> event.type() == FallbackEvent.Type.ENGINE_FAULT);
	}

	private void retry(Completion rejected, List<FallbackEvent> complaints) {
		GenerationException invalid = new GenerationException(Kind.OUTPUT_INVALID,
				"The output does not match the schema after %d %s. %s".formatted(this.tries.size(),
						(this.tries.size() == 1) ? "try" : "tries", Instructions.describe(complaints)),
				rejected);
		if (this.job.request().streamed() || this.tries.size() == MAX_TRIES) {
			throw invalid;
		}
		List<Message> messages = new ArrayList<>(this.job.request().messages());
		messages.add(new Message(Role.ASSISTANT, rejected.content(), null, rejected.calls(), null));
		messages.add(Message.of(Role.USER, Instructions.correction(complaints)));
		int[] prompt;
		try {
			prompt = this.job.prompts().write(messages);
		}
		catch (GenerationException noRoomForComplaint) {
			throw invalid;
		}
		begin(prompt);
	}

	private void record(FallbackEvent event) {
		this.fallbacks.add(event);
		this.job.fallbacks().record(this.job.id(), event);
		this.job.trace().record(this.index, this.job.plan(), event);
	}

	private Draft draft() {
		return this.tries.getLast().draft();
	}

	private Lookaheads lookaheads() {
		return this.tries.getLast().lookaheads();
	}

	void cancel() {
		for (Try attempt : this.tries) {
			attempt.sequence().cancel();
			attempt.lookaheads().cancel();
		}
	}

	/** Null until the choice is finished. */
	@Nullable Completion completion() {
		return this.completion;
	}

	int cachedTokens() {
		return this.tries.getFirst().sequence().cachedTokens();
	}

	int completionTokens() {
		return this.tries.stream().mapToInt((attempt) -> attempt.draft().tokens()).sum();
	}

	int reasoningTokens() {
		return this.tries.stream().mapToInt((attempt) -> attempt.draft().reasoningTokens()).sum();
	}

	private record Try(Sequence sequence, Draft draft, Lookaheads lookaheads) {
	}

}
