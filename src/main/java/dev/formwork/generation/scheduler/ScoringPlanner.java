package dev.formwork.generation.scheduler;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

import dev.formwork.constraint.labels.Scoring;
import dev.formwork.model.LanguageModel;
import org.jspecify.annotations.Nullable;

/**
 * Adds to each step a bounded amount of work for the sequences that have paused to score
 * labels. Such a sequence keeps its place in the batch and waits for no other place, and
 * every other sequence still gets its token in each step. For the model's thread only.
 */
final class ScoringPlanner {

	/** Each takes a row of logits. Any one label fits. */
	private static final int MOST_TOKENS = 64;

	/**
	 * Each label is read on a copy of a cache, which lasts for one pass and is outside
	 * the KV budget. Beyond the first, a step's copies take at most this part of the
	 * budget.
	 */
	private static final int COPIES_SHARE = 8;

	private final LanguageModel model;

	private final KvBudget budget;

	private final @Nullable PrefixCache prefixes;

	private final DecodeStep batch;

	/** The baselines that this step works on. */
	private final List<int[]> contexts = new ArrayList<>();

	private int prefilled;

	private int tokens;

	private long copiedBytes;

	/**
	 * @param prefixes null if nothing is to be reused
	 */
	ScoringPlanner(LanguageModel model, KvBudget budget, @Nullable PrefixCache prefixes, DecodeStep batch) {
		this.model = model;
		this.budget = budget;
		this.prefixes = prefixes;
		this.batch = batch;
	}

	void beginStep() {
		this.contexts.clear();
		this.prefilled = 0;
		this.tokens = 0;
		this.copiedBytes = 0;
	}

	/**
	 * Adds the next part of a sequence's scoring to the batch, if there is room.
	 * @param chunk how many more tokens the step may prefill
	 * @return how many of those it took
	 */
	int add(ScheduledSequence scheduled, Scoring scoring, int chunk) {
		int before = this.prefilled;
		scheduled.guard(() -> plan(scheduled, scoring, chunk));
		return this.prefilled - before;
	}

	private void plan(ScheduledSequence scheduled, Scoring scoring, int chunk) {
		int[] context = scoring.context();
		if (context == null) {
			addBranches(scheduled, scoring, Objects.requireNonNull(scheduled.cache));
			return;
		}
		// Another sequence is scoring the same baseline, and will cache the result.
		if (this.contexts.stream().anyMatch((other) -> Arrays.equals(other, context))) {
			return;
		}
		this.contexts.add(context);
		if (scheduled.baseline == null) {
			scheduled.baseline = new ScheduledSequence.Baseline(scoring, openCache(scheduled, context));
		}
		LanguageModel.Cache cache = scheduled.baseline.cache();
		if (scoring.hasBegun()) {
			addBranches(scheduled, scoring, cache);
			return;
		}
		int end = Math.min(context.length, cache.length() + chunk);
		int[] read = Arrays.copyOfRange(context, cache.length(), end);
		if (read.length > 0) {
			this.batch.addScoring(scheduled, new LanguageModel.Step(cache, read, end == context.length), false,
					scoring::begin);
		}
		this.prefilled += read.length;
	}

	/** A baseline usually begins as the sequence's own prompt does. */
	private LanguageModel.Cache openCache(ScheduledSequence scheduled, int[] context) {
		if (this.prefixes == null) {
			return this.model.newCache();
		}
		LanguageModel.Cache own = Objects.requireNonNull(scheduled.cache);
		int usable = context.length - 1;
		int shared = own
			.restorable(PrefixCache.sharedLength(context, usable, scheduled.sequence.tokens(), own.length()));
		PrefixCache.Match kept = this.prefixes.find(scheduled.owner().tenant(), context, usable);
		return (kept != null && kept.length() > shared) ? kept.copy() : own.copyPrefix(shared);
	}

	private void addBranches(ScheduledSequence scheduled, Scoring scoring, LanguageModel.Cache trunk) {
		long bytes = this.model.cacheBytes(trunk.length()) + trunk.snapshotBytes();
		while (this.copiedBytes == 0 || this.copiedBytes + bytes <= this.budget.bytes() / COPIES_SHARE) {
			Scoring.Branch branch = scoring.nextBranch(MOST_TOKENS - this.tokens);
			if (branch == null) {
				return;
			}
			int[] read = branch.tokens();
			this.tokens += read.length;
			this.copiedBytes += bytes;
			this.batch.addScoring(scheduled,
					new LanguageModel.Step(trunk.copyPrefix(trunk.length()), read, true, read.length - 1), true,
					branch::read);
		}
	}

	/**
	 * Takes the cache of a baseline from a sequence that is done with it, and keeps it
	 * for the schema's other lists.
	 */
	void retireBaseline(ScheduledSequence scheduled) {
		ScheduledSequence.Baseline baseline = scheduled.baseline;
		if (baseline == null || baseline.scoring().equals(scheduled.sequence.scoring())) {
			return;
		}
		scheduled.baseline = null;
		if (this.prefixes != null) {
			int[] context = Objects.requireNonNull(baseline.scoring().context());
			this.prefixes.add(scheduled.owner().tenant(), context, context.length, baseline.cache());
		}
		else {
			baseline.cache().close();
		}
	}

}
