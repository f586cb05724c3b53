package dev.formwork.generation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.RequestTrace.Outcome;

/**
 * A request under way, for its own thread to follow. The model's thread only ever adds to
 * a queue, which {@code max_tokens} bounds, so a slow client holds up nobody. Closing it
 * frees whatever is still running.
 */
public final class Generation implements AutoCloseable {

	private final Job job;

	private final GrammarsInUse.Lease grammars;

	private final int promptTokens;

	private final List<Choice> choices = new ArrayList<>();

	private final BlockingQueue<Runnable> deliveries = new LinkedBlockingQueue<>();

	private Consumer<GenerationEvent> listener = (_) -> {
	};

	Generation(Job job, int[] prompt, GrammarsInUse.Lease grammars) {
		this.job = job;
		this.grammars = grammars;
		this.promptTokens = prompt.length;
		SplittableRandom seeds = new SplittableRandom(job.request().sampling().seed());
		for (int index = 0; index < job.request().choices(); index++) {
			Choice choice = new Choice(index, job, seeds.split(), this.deliveries::add,
					(event) -> this.listener.accept(event));
			this.choices.add(choice);
			choice.start(prompt);
		}
	}

	/** The id of the model that answers. */
	public String model() {
		return this.job.model().loaded().id();
	}

	public boolean isFinished() {
		return this.choices.stream().allMatch((choice) -> choice.completion() != null);
	}

	/**
	 * Waits for progress, and passes on all the events that there are by then. A request
	 * that is not streamed may have events of a try that is later discarded.
	 * @throws GenerationException if the request fails
	 */
	public void poll(Duration timeout, Consumer<GenerationEvent> listener) {
		this.listener = listener;
		this.job.trace().setWriting(false);
		try {
			if (this.job.trace().isCancelled()) {
				throw new GenerationException(Kind.REQUEST_CANCELLED, "An operator cancelled this request.");
			}
			deliver(timeout);
			// Another server can answer in full what this one has not begun.
			if (this.job.deadline().isServerClosing() && !hasBegun()) {
				throw Shutdown.refusal();
			}
		}
		catch (RuntimeException ex) {
			this.job.trace().endWith(ex);
			throw ex;
		}
		this.job.trace().setWriting(true);
	}

	private boolean hasBegun() {
		return this.choices.stream().anyMatch((choice) -> choice.completionTokens() > 0);
	}

	private void deliver(Duration timeout) {
		try {
			Runnable delivery = this.deliveries.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
			for (; delivery != null; delivery = this.deliveries.poll()) {
				delivery.run();
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new GenerationException(Kind.MODEL_UNAVAILABLE, "The server stopped before the reply was complete.");
		}
	}

	/** The choices in order, once {@link #isFinished()}. */
	public List<Completion> completions() {
		return this.choices.stream().map((choice) -> Objects.requireNonNull(choice.completion())).toList();
	}

	public Usage usage() {
		return new Usage(this.promptTokens, this.choices.getFirst().cachedTokens(),
				this.choices.stream().mapToInt(Choice::completionTokens).sum(),
				this.choices.stream().mapToInt(Choice::reasoningTokens).sum());
	}

	@Override
	public void close() {
		this.choices.forEach(Choice::cancel);
		this.grammars.close();
		if (isFinished()) {
			this.job.trace().endWith(completions());
		}
		else {
			this.job.trace().end(this.job.trace().isCancelled() ? Outcome.CANCELLED : Outcome.DISCONNECTED, null);
		}
	}

}
