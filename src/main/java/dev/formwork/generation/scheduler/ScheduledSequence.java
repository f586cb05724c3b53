package dev.formwork.generation.scheduler;

import dev.formwork.constraint.labels.Scoring;
import dev.formwork.model.LanguageModel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sequence with its KV cache and its scheduling state. For the model's thread only. */
final class ScheduledSequence {

	private static final Logger logger = LoggerFactory.getLogger(ScheduledSequence.class);

	final Sequence sequence;

	/** Null until the sequence's first pass, and after a pre-emption or a failed pass. */
	LanguageModel.@Nullable Cache cache;

	/** Null unless it is scoring labels after another context than its own. */
	@Nullable Baseline baseline;

	/** Empty unless the model is recurrent. */
	final SnapshotPlan snapshots = new SnapshotPlan();

	/** Whether it has had a cache before, so that a new one is a recomputation. */
	boolean hadCache;

	/** Whether it was in a pass that failed, and has not been given a token since. */
	boolean suspect;

	private boolean hurried;

	private boolean finishing;

	ScheduledSequence(Sequence sequence) {
		this.sequence = sequence;
	}

	/** How many of the sequence's tokens the model has read. */
	int read() {
		return (this.cache != null) ? this.cache.length() : 0;
	}

	int unread() {
		return this.sequence.length() - read();
	}

	/** The tokens of its baseline that the model has yet to read. */
	int unreadOfBaseline() {
		Scoring scoring = this.sequence.scoring();
		int[] context = (scoring != null) ? scoring.context() : null;
		return (context != null) ? context.length - ((this.baseline != null) ? this.baseline.cache().length() : 0) : 0;
	}

	long snapshotBytes() {
		return (this.cache != null) ? this.cache.snapshotBytes() : 0;
	}

	void snapshotIfDue() {
		if (this.cache != null && this.snapshots.take(read())) {
			this.cache.snapshot();
		}
	}

	CancellationToken cancellation() {
		return this.sequence.owner().cancellation();
	}

	/** Passes an operator's Finish now on to the processor, once. */
	void finishIfRequested() {
		if (!this.finishing && cancellation().isFinishRequested() && !this.sequence.isOver()) {
			this.finishing = true;
			this.sequence.withProcessor((processor) -> processor.finish("an operator finished the request"));
		}
	}

	/** Has the model wind the reply down in as few tokens as it can. */
	void hurry(String reason) {
		if (!this.hurried) {
			this.hurried = true;
			this.sequence.withProcessor((processor) -> processor.hurry(reason));
		}
	}

	/** Ends the reply without another forward pass. */
	void abandon(String reason) {
		this.sequence.withProcessor((processor) -> processor.abandon(reason));
	}

	void dropCache() {
		this.sequence.abandonScoring();
		if (this.baseline != null) {
			this.baseline.cache().close();
			this.baseline = null;
		}
		LanguageModel.Cache dropped = this.cache;
		this.cache = null;
		if (dropped != null) {
			dropped.close();
		}
	}

	/** Runs some of this sequence's work, so that a failure in it ends no other. */
	void guard(Runnable work) {
		try {
			work.run();
		}
		catch (RuntimeException | OutOfMemoryError | StackOverflowError | AssertionError ex) {
			fail(ex);
		}
	}

	void fail(Throwable fault) {
		if (!this.sequence.isOver()) {
			this.sequence.withProcessor((processor) -> processor.recover(fault));
		}
		logger.error("Request {} met a fault in the engine", this.sequence.owner().requestId(), fault);
	}

	/** A scoring, and the cache of as much of its context as the model has read. */
	record Baseline(Scoring scoring, LanguageModel.Cache cache) {
	}

}
