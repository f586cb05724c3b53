package dev.formwork.generation.scheduler;

import java.util.function.BiConsumer;

import dev.formwork.constraint.JsonSchemaLogitsProcessor;
import dev.formwork.constraint.labels.Scoring;
import dev.formwork.model.LanguageModel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sequence with its KV cache and its scheduling state. For the model's thread only. */
final class ScheduledSequence {

	private static final Logger logger = LoggerFactory.getLogger(ScheduledSequence.class);

	final Sequence sequence;

	/** Counts the sequences of one model in the order of their arrival. */
	final long number;

	final GrammarDebt debt = new GrammarDebt();

	/** Whether it has a slot in the batch. */
	boolean running;

	/** Whether its request has been told that it has left the queue. */
	boolean hasHadTurn;

	/** How many passes it has been in. */
	int steps;

	/** Null until it first runs, and once its memory is needed or a pass has failed. */
	LanguageModel.@Nullable Cache cache;

	/** Null unless it is scoring labels after another context than its own. */
	@Nullable Baseline baseline;

	/** Empty unless the model uses snapshots. */
	final SnapshotPlan snapshots = new SnapshotPlan();

	/** Whether it has had a cache before, so that a new one is a recomputation. */
	boolean hadCache;

	/** How many tokens were left to read when its cache was made. */
	int unreadAtOpening;

	/** Whether its cache was taken out of the prefix cache, and not copied. */
	boolean tookPrefix;

	/** Whether it was in a pass that failed, and has not been given a token since. */
	boolean suspect;

	/** Whether its last pass was undone, because it is recurrent and a draft missed. */
	boolean rolledBack;

	private boolean hurried;

	private boolean finishing;

	ScheduledSequence(Sequence sequence, long number) {
		this.sequence = sequence;
		this.number = number;
	}

	Sequence.Owner owner() {
		return this.sequence.owner();
	}

	/** Whether it has lost its slot, and still has its cache. */
	boolean isParked() {
		return !this.running && this.cache != null;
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

	int toPrefill() {
		return unread() + unreadOfBaseline();
	}

	long snapshotBytes() {
		return (this.cache != null) ? this.cache.snapshotBytes() : 0;
	}

	void snapshotIfDue() {
		for (Integer due = this.snapshots.pollDue(read()); due != null; due = this.snapshots.pollDue(read())) {
			if (this.cache != null && this.cache.restorable(due) == due) {
				this.cache.snapshot(due);
			}
		}
	}

	CancellationToken cancellation() {
		return this.sequence.owner().cancellation();
	}

	/** Passes an operator's Finish now on to the processor, once. */
	void finishIfRequested() {
		if (!this.finishing && cancellation().isFinishRequested() && !this.sequence.isOver()) {
			this.finishing = true;
			interrupt("an operator finished the request", JsonSchemaLogitsProcessor::finish);
		}
	}

	/** Has the model wind the reply down in as few tokens as it can. */
	void hurry(String reason) {
		if (!this.hurried) {
			this.hurried = true;
			interrupt(reason, JsonSchemaLogitsProcessor::hurry);
		}
	}

	/** Ends the reply without another forward pass. */
	void abandon(String reason) {
		interrupt(reason, JsonSchemaLogitsProcessor::abandon);
	}

	private void interrupt(String reason, BiConsumer<JsonSchemaLogitsProcessor, String> how) {
		this.sequence.observer().onInterrupted(reason);
		this.sequence.withProcessor((processor) -> how.accept(processor, reason));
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

	/** As {@link #guard}, and counts the time towards the sequence's debt. */
	void charge(Runnable work) {
		long start = System.nanoTime();
		guard(work);
		this.debt.charge(System.nanoTime() - start);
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
			interrupt("the engine failed", (processor, _) -> processor.recover(fault));
		}
		logger.error("Request {} met a fault in the engine", this.sequence.owner().requestId(), fault);
	}

	/** A scoring, and the cache of as much of its context as the model has read. */
	record Baseline(Scoring scoring, LanguageModel.Cache cache) {
	}

}
