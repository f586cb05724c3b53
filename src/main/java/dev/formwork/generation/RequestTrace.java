package dev.formwork.generation;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.generation.scheduler.CancellationToken;
import dev.formwork.support.Internal;
import dev.formwork.support.Patience;
import org.jspecify.annotations.Nullable;

/**
 * A request as an operator sees it, with the controls to finish or cancel it. Any thread
 * may use the public methods. None of them waits for the model's thread, so they work
 * even when that is stuck. Times are by {@link System#nanoTime()}.
 */
public final class RequestTrace {

	private final Submission submission;

	private final GenerationRequest request;

	private final CancellationToken cancellation;

	private final RequestObserver observer;

	private final RequestObserver.Timings timings;

	private final Instant arrival = Instant.now();

	private final long started = System.nanoTime();

	/** The latest attempt at each choice, by the choice's index. */
	private final Map<Integer, SequenceTrace> choices = new ConcurrentSkipListMap<>();

	private volatile @Nullable Prepared prepared;

	private volatile @Nullable Ending ending;

	private volatile @Nullable Usage usage;

	private volatile @Nullable SequenceTrace firstAttempt;

	private volatile int discardedTokens;

	private final AtomicInteger furtherPromptTokens = new AtomicInteger();

	private volatile long watchedUntil = this.started;

	private volatile boolean writing;

	private volatile long writingSince;

	RequestTrace(Submission submission, GenerationRequest request, CancellationToken cancellation,
			RequestObserver observer, RequestObserver.Timings timings) {
		this.submission = submission;
		this.request = request;
		this.cancellation = cancellation;
		this.observer = observer;
		this.timings = timings;
	}

	public String id() {
		return this.submission.id();
	}

	public Submission submission() {
		return this.submission;
	}

	public GenerationRequest request() {
		return this.request;
	}

	public Instant arrival() {
		return this.arrival;
	}

	public long started() {
		return this.started;
	}

	/** Null while the request waits for its model, its grammars or its prompt. */
	public @Nullable Prepared prepared() {
		return this.prepared;
	}

	/** Null while the request is live. */
	public @Nullable Ending ending() {
		return this.ending;
	}

	public List<SequenceTrace> choices() {
		return List.copyOf(this.choices.values());
	}

	/** The tokens of attempts that the validator rejected. */
	public int discardedTokens() {
		return this.discardedTokens;
	}

	/**
	 * What the client is told. Until the request has ended, it is an estimate from the
	 * tokens so far.
	 */
	@Internal
	public Usage usage() {
		Usage told = this.usage;
		Prepared prepared = this.prepared;
		SequenceTrace first = this.firstAttempt;
		return (told != null) ? told
				: new Usage(((prepared != null) ? prepared.promptTokens() : 0) + this.furtherPromptTokens.get(),
						(first != null) ? first.cachedTokens() : 0,
						this.discardedTokens + choices().stream().mapToInt(SequenceTrace::length).sum(), 0);
	}

	void addPromptTokens(int tokens) {
		this.furtherPromptTokens.addAndGet(tokens);
	}

	/** How long the request's thread has been trying to hand output to its client. */
	public Duration blockedFor() {
		return this.writing ? Duration.ofNanos(System.nanoTime() - this.writingSince) : Duration.ZERO;
	}

	/** Winds every choice down at the model's next step. */
	public void finish() {
		this.cancellation.requestFinish();
	}

	public boolean isFinishing() {
		return this.cancellation.isFinishRequested();
	}

	public void cancel() {
		this.cancellation.cancel();
	}

	public boolean isCancelled() {
		return this.cancellation.isCancelled();
	}

	/** Takes a {@link MaskProbe} at every step, for at least this long. */
	public synchronized void watch(Duration time) {
		long until = System.nanoTime() + time.toNanos();
		if (until - this.watchedUntil > 0) {
			this.watchedUntil = until;
		}
	}

	boolean wantsFields() {
		return this.observer.wantsFields();
	}

	boolean isWatched() {
		return this.watchedUntil - System.nanoTime() > 0;
	}

	void prepare(ServedModel model, OutputPlan plan, int promptTokens) {
		this.prepared = new Prepared(model, plan, promptTokens);
	}

	synchronized SequenceTrace beginAttempt(int choice, OutputPlan plan, int promptTokens, int budget) {
		SequenceTrace previous = this.choices.get(choice);
		SequenceTrace trace = new SequenceTrace(this, this.timings, plan, choice,
				(previous != null) ? previous.attempt() + 1 : 1, promptTokens, budget);
		this.choices.put(choice, trace);
		this.firstAttempt = (this.firstAttempt != null) ? this.firstAttempt : trace;
		this.discardedTokens += (previous != null) ? previous.length() : 0;
		return trace;
	}

	void record(FallbackEvent event, @Nullable CompiledSchema schema) {
		this.observer.onFallback(this, event, (schema != null) ? schema.cached() : null);
	}

	/** Time between two polls, and in their listener, counts as writing to the client. */
	void setWriting(boolean writing) {
		this.writingSince = System.nanoTime();
		this.writing = writing;
	}

	void endWith(Collection<Completion> completions, Usage usage) {
		this.usage = usage;
		boolean interrupted = completions.stream()
			.anyMatch((one) -> one.finishReason() == Completion.FinishReason.LENGTH);
		boolean invalid = completions.stream().anyMatch((one) -> one.report() != null && !one.report().valid());
		end(invalid ? Outcome.TRUNCATED : interrupted ? Outcome.CLOSED_EARLY : Outcome.COMPLETED, null);
	}

	void endWith(RuntimeException failure) {
		Outcome outcome = (this.prepared == null) ? Outcome.REFUSED : Outcome.FAILED;
		if (failure instanceof Patience.ClientGoneException) {
			end(Outcome.DISCONNECTED, null);
			return;
		}
		if (failure instanceof GenerationException known) {
			outcome = switch (known.kind()) {
				case REQUEST_CANCELLED -> Outcome.CANCELLED;
				case OUTPUT_INVALID, VALUE_OVERRULED -> Outcome.INVALID;
				case SERVER_STOPPING -> Outcome.REFUSED;
				default -> outcome;
			};
		}
		end(outcome, failure.getMessage());
	}

	/** Only the first ending counts. */
	void end(Outcome outcome, @Nullable String error) {
		if (this.ending == null) {
			this.writing = false;
			this.ending = new Ending(outcome, error, System.nanoTime());
			this.observer.onEnd(this);
		}
	}

	public record Prepared(ServedModel model, OutputPlan plan, int promptTokens) {
	}

	/**
	 * How and when a request ended.
	 *
	 * @param error what the client was told, which may quote the prompt or the output
	 */
	public record Ending(Outcome outcome, @Nullable String error, long time) {
	}

	public enum Outcome {

		COMPLETED,

		/** The model was interrupted, but whatever a schema governs is valid. */
		CLOSED_EARLY,

		/** The model was interrupted, and a document is not valid. */
		TRUNCATED,

		/**
		 * The validator rejected every attempt, or {@code on_conflict} was {@code fail}.
		 */
		INVALID,

		CANCELLED,

		/** The client left. */
		DISCONNECTED,

		/** It never reached the model, or the server stopped before its first token. */
		REFUSED,

		FAILED

	}

}
