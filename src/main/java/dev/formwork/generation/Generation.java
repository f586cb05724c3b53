package dev.formwork.generation;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.RequestTrace.Outcome;
import dev.formwork.generation.scheduler.CancellationToken;
import dev.formwork.support.Internal;

/**
 * A running request, as its route sees it. The route calls {@link #poll} until
 * {@link #isFinished()}, reads the {@link #completions()}, and closes it. Closing cancels
 * whatever is still running. For the request's thread only.
 * <p>
 * The model's thread only posts to a mailbox. Decoding text, validating and retrying all
 * happen inside {@code poll}, so neither they nor a slow client hold up the model.
 */
public final class Generation implements AutoCloseable {

	private final ServedModels.Lease lease;

	private final Work work;

	private final Mailbox mailbox;

	private final CancellationToken cancellation;

	private final RequestTrace trace;

	private final MemoryLedger.Reservation grammars;

	private final MemoryLedger.Reservation reply;

	private boolean replyKept;

	Generation(ServedModels.Lease lease, Work work, Mailbox mailbox, CancellationToken cancellation, RequestTrace trace,
			MemoryLedger.Reservation grammars, MemoryLedger.Reservation reply) {
		this.lease = lease;
		this.work = work;
		this.mailbox = mailbox;
		this.cancellation = cancellation;
		this.trace = trace;
		this.grammars = grammars;
		this.reply = reply;
	}

	/** Submits the first sequences, or leaves none running. */
	void start() {
		try {
			this.work.start();
		}
		catch (RuntimeException | Error ex) {
			this.work.cancel();
			throw ex;
		}
	}

	/**
	 * Keeps the reply's memory counted after {@link #close()}, until the caller has sent
	 * the reply and closes the result.
	 */
	@Internal
	public MemoryLedger.Reservation keepReplyMemory() {
		this.replyKept = true;
		return this.reply;
	}

	/** The id of the model that answers. */
	public String model() {
		return this.lease.model().loaded().id();
	}

	/** The request's sampling settings, with the model's own where it has set none. */
	@Internal
	public Sampling sampling() {
		return this.trace.request().sampling().on(this.lease.model().loaded().sampling());
	}

	public boolean isFinished() {
		return this.work.isFinished();
	}

	/**
	 * Waits for progress, and passes on events that there are by then. A request that is
	 * not streamed may have events of an attempt that is later discarded.
	 * @throws GenerationException if the request fails
	 */
	public void poll(Duration timeout, Consumer<GenerationEvent> listener) {
		this.trace.setWriting(false);
		try {
			if (this.cancellation.isCancelled()) {
				throw GenerationException.cancelled();
			}
			deliver(timeout, listener);
			// With no token written yet, the client can send the request to another
			// server.
			if (this.cancellation.isServerClosing() && !hasBegun()) {
				throw Shutdown.refusal();
			}
		}
		catch (RuntimeException ex) {
			this.trace.endWith(ex);
			throw ex;
		}
		this.trace.setWriting(true);
	}

	private boolean hasBegun() {
		return usage().completionTokens() > 0;
	}

	private void deliver(Duration timeout, Consumer<GenerationEvent> listener) {
		try {
			this.mailbox.deliver(timeout, (event) -> {
				this.trace.setWriting(true);
				listener.accept(event);
				this.trace.setWriting(false);
			});
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new GenerationException(Kind.MODEL_UNAVAILABLE, "The server stopped before the reply was complete.");
		}
	}

	/** The choices in order, once {@link #isFinished()}. */
	public List<Completion> completions() {
		return this.work.completions();
	}

	/**
	 * The probability of each option of one of a {@link Questionnaire}'s questions, once
	 * {@link #isFinished()}. There are none if the request ended before it was answered.
	 */
	@Internal
	public List<Double> probabilities(int question) {
		return ((Questions) this.work).probabilities(question);
	}

	public Usage usage() {
		return this.work.usage();
	}

	@Override
	public void close() {
		this.work.cancel();
		this.grammars.close();
		if (!this.replyKept) {
			this.reply.close();
		}
		this.lease.close();
		if (isFinished()) {
			this.trace.endWith(completions(), usage());
		}
		else {
			this.trace.end(this.cancellation.isCancelled() ? Outcome.CANCELLED : Outcome.DISCONNECTED, null);
		}
	}

	/** The sequences of one request. Their events come through the mailbox. */
	sealed interface Work permits Choices, CheckedCalls, Questions {

		void start();

		boolean isFinished();

		List<Completion> completions();

		Usage usage();

		void cancel();

	}

}
