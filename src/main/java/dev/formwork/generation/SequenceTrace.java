package dev.formwork.generation;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.Place;
import dev.formwork.constraint.confidence.DocumentReview;
import dev.formwork.generation.scheduler.SequenceObserver;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

import org.springframework.util.function.SingletonSupplier;

/**
 * What one sequence has done so far, for the dashboard. Times are by
 * {@link System#nanoTime()}.
 * <p>
 * The model's thread writes it and any thread reads it, with no lock. The log of tokens
 * is only appended to, but for the mark on a guessed token, and each token is published
 * by replacing one immutable {@link Progress}. A reader that sees 40 tokens therefore
 * also sees the place in the document after the 40th, however far the model has got
 * since.
 */
public final class SequenceTrace {

	/**
	 * While nobody watches, one sampled step in this many is probed. The number is prime,
	 * so that the probes do not hit the same place in every item of an array.
	 */
	private static final int PROBE_PERIOD = 13;

	private final RequestTrace request;

	private final RequestObserver.Timings timings;

	private final OutputPlan plan;

	private final int choice;

	private final int attempt;

	private final int promptTokens;

	private final int budget;

	private final long submitted = System.nanoTime();

	private volatile Progress progress;

	private volatile Stage stage = Stage.WAITING;

	/** Separate from the stage, because the request's thread sets it too. */
	private volatile boolean over;

	private volatile long lastChange = this.submitted;

	private volatile int promptRead;

	private volatile int cachedTokens;

	private volatile @Nullable MaskProbe lastProbe;

	private volatile @Nullable MaskProbe lastConflict;

	private volatile @Nullable Long admitted;

	private volatile @Nullable String interruption;

	private volatile @Nullable Result result;

	private int steps;

	private long lastSampled;

	SequenceTrace(RequestTrace request, RequestObserver.Timings timings, OutputPlan plan, int choice, int attempt,
			int promptTokens, int budget) {
		this.request = request;
		this.timings = timings;
		this.plan = plan;
		this.choice = choice;
		this.attempt = attempt;
		this.promptTokens = promptTokens;
		this.budget = budget;
		this.progress = new Progress(new Token[0], 0, null, plan.answer(), 0, 0);
	}

	public int choice() {
		return this.choice;
	}

	/** 1 for the first attempt. */
	public int attempt() {
		return this.attempt;
	}

	public int promptTokens() {
		return this.promptTokens;
	}

	/** The part of the prompt that the model has read, or is reading now. */
	public int promptRead() {
		return this.promptRead;
	}

	/** The part of the prompt that came from the prefix cache. */
	public int cachedTokens() {
		return this.cachedTokens;
	}

	public int budget() {
		return this.budget;
	}

	public Stage stage() {
		return this.over ? Stage.OVER : this.stage;
	}

	/** When the sequence last changed its stage, was read further or got a token. */
	public long lastChange() {
		return this.lastChange;
	}

	public Progress progress() {
		return this.progress;
	}

	public @Nullable MaskProbe lastProbe() {
		return this.lastProbe;
	}

	/** The latest probe at which the mask forbade the model's first choice. */
	public @Nullable MaskProbe lastConflict() {
		return this.lastConflict;
	}

	@Internal
	public long submitted() {
		return this.submitted;
	}

	/** When the model first took the sequence up; null until it has. */
	@Internal
	public @Nullable Long admitted() {
		return this.admitted;
	}

	/** Null until the reply has been reviewed, and for a sequence that is cancelled. */
	@Internal
	public @Nullable Result result() {
		return this.result;
	}

	boolean wantsFields() {
		return this.request.wantsFields();
	}

	/**
	 * @param documents may be costly, so it is called on first use, by any thread
	 */
	void finish(Completion completion, Supplier<List<DocumentReview>> documents) {
		String interruption = this.interruption;
		String reason = (completion.stopString() != null) ? "the text met a stop string"
				: (completion.finishReason() != Completion.FinishReason.LENGTH) ? null
						: (interruption != null) ? interruption
								: "its budget of " + this.budget + " tokens ran out (max_tokens, or the context)";
		this.result = new Result(completion.finishReason(), reason, SingletonSupplier.of(documents));
	}

	int length() {
		return this.progress.length;
	}

	@Nullable CompiledSchema schema() {
		return this.progress.schema;
	}

	/** The observer through which the scheduler writes this trace. */
	SequenceObserver recorder() {
		return new Recorder();
	}

	private void begin(Place place) {
		this.progress = new Progress(new Token[0], 0, place, this.plan.answer(), 0, 0);
	}

	private void enter(Stage stage) {
		this.lastChange = System.nanoTime();
		this.stage = stage;
		if (stage == Stage.PREFILL && this.admitted == null) {
			this.admitted = this.lastChange;
			this.timings.queued(this.lastChange - this.submitted);
		}
	}

	private void readUpTo(int length) {
		this.promptRead = Math.min(length, this.promptTokens);
		if (this.stage == Stage.PREFILL) {
			this.lastChange = System.nanoTime();
		}
	}

	private boolean isProbeDue() {
		return (++this.steps % PROBE_PERIOD == 0 && this.plan.spec().isConstrained()) || this.request.isWatched();
	}

	private void timeMask(long nanos) {
		if (this.plan.spec().isConstrained()) {
			this.timings.masked(nanos);
		}
	}

	private void keep(MaskProbe probe) {
		this.lastProbe = probe;
		if (probe.isConflict()) {
			this.lastConflict = probe;
		}
	}

	private void add(int token, Origin origin, List<Piece> pieces, Place place) {
		long now = System.nanoTime();
		Progress before = this.progress;
		CompiledSchema schema = before.schema;
		for (Piece piece : pieces) {
			if (piece.channel() == Channel.CALL) {
				schema = this.plan.tool(new String(piece.bytes(), StandardCharsets.UTF_8));
			}
		}
		MaskProbe probe = this.lastProbe;
		Token[] log = (before.length < before.log.length) ? before.log
				: Arrays.copyOf(before.log, 2 * before.length + 32);
		log[before.length] = new Token(token, origin,
				(probe != null && probe.position() == before.length) ? (float) probe.removed() : Float.NaN);
		// Jump-forward can write tokens before the prefill, so speed is measured from the
		// first sampled token.
		long first = (this.lastSampled == 0) ? now : before.firstToken;
		this.progress = new Progress(log, before.length + 1, place, schema, first, now);
		this.lastChange = now;
		this.timings.wrote(origin);
		if (origin == Origin.SAMPLED) {
			timeSampledToken(now);
		}
	}

	private void timeSampledToken(long now) {
		if (this.lastSampled != 0) {
			this.timings.betweenTokens(now - this.lastSampled);
		}
		else if (this.attempt == 1) {
			this.timings.firstToken(now - this.request.started());
		}
		this.lastSampled = now;
		this.stage = Stage.DECODING;
	}

	private final class Recorder implements SequenceObserver {

		@Override
		public void onCreated(Place place) {
			begin(place);
		}

		@Override
		public void onAdmitted() {
			enter(Stage.PREFILL);
		}

		@Override
		public void onPreempted() {
			enter(Stage.WAITING);
		}

		@Override
		public void onPrefixReused(int tokens) {
			SequenceTrace.this.cachedTokens = tokens;
		}

		@Override
		public void onDrafted(int guesses) {
			SequenceTrace.this.timings.drafted(guesses);
		}

		@Override
		public void onGuessed() {
			SequenceTrace.this.timings.guessed();
			// A reader may see the token before this mark, and then sees the mark at its
			// next look.
			Progress now = SequenceTrace.this.progress;
			Token last = now.log[now.length - 1];
			now.log[now.length - 1] = new Token(last.id(), last.origin(), last.removed(), true);
		}

		@Override
		public void onReading(int length) {
			readUpTo(length);
		}

		@Override
		public boolean wantsProbe() {
			return isProbeDue();
		}

		@Override
		public void onMasked(long nanos) {
			timeMask(nanos);
		}

		@Override
		public void probe(int position, float[] logits, int size, AllowedTokens allowed) {
			keep(MaskProbe.of(position, logits, size, allowed));
		}

		@Override
		public void onToken(int token, Origin origin, List<Piece> pieces, Place place) {
			add(token, origin, pieces, place);
		}

		@Override
		public void onInterrupted(String reason) {
			SequenceTrace.this.interruption = reason;
		}

		@Override
		public void onOver() {
			SequenceTrace.this.over = true;
		}

	}

	public enum Stage {

		/** In the queue, for the first time or after a pre-emption. */
		WAITING,

		PREFILL, DECODING, OVER

	}

	/**
	 * One token of the reply.
	 *
	 * @param removed the probability that the mask took away at this step; NaN if the
	 * step was not probed
	 * @param drafted whether it was guessed, and the model then wrote it
	 */
	public record Token(int id, Origin origin, float removed, @Internal boolean drafted) {

		public Token(int id, Origin origin, float removed) {
			this(id, origin, removed, false);
		}

	}

	/**
	 * How an attempt came out.
	 *
	 * @param reason why it ended, unless the model ended it. It holds no text of the
	 * request or the reply.
	 */
	@Internal
	public record Result(Completion.FinishReason finishReason, @Nullable String reason,
			Supplier<List<DocumentReview>> documents) {
	}

	/** The sequence at one moment. */
	public static final class Progress {

		private final Token[] log;

		private final int length;

		private final @Nullable Place place;

		private final @Nullable CompiledSchema schema;

		private final long firstToken;

		private final long lastToken;

		private Progress(Token[] log, int length, @Nullable Place place, @Nullable CompiledSchema schema,
				long firstToken, long lastToken) {
			this.log = log;
			this.length = length;
			this.place = place;
			this.schema = schema;
			this.firstToken = firstToken;
			this.lastToken = lastToken;
		}

		public int length() {
			return this.length;
		}

		/** The last tokens, no more than {@code count}. */
		public List<Token> tail(int count) {
			return new ArrayList<>(Arrays.asList(this.log).subList(Math.max(0, this.length - count), this.length));
		}

		public @Nullable Place place() {
			return this.place;
		}

		/** The schema of the latest call, or else of the answer. */
		public @Nullable CompiledSchema schema() {
			return this.schema;
		}

		/** When the first token was sampled; meaningless while there are no tokens. */
		public long firstToken() {
			return this.firstToken;
		}

		public long lastToken() {
			return this.lastToken;
		}

	}

}
