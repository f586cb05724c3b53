package dev.formwork.generation.scheduler;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;

import dev.formwork.constraint.labels.Scoring;

/**
 * Decides what each pass reads. For the model's thread only.
 * <p>
 * Every decoding sequence is read to its end. The prompts share a chunk of prefill, the
 * shortest first, so a short prompt is read in the step that it arrives for. A quarter of
 * the chunk is kept for the oldest, which short ones could otherwise starve. Long prompts
 * get no more than the {@link PrefillPace} allows.
 */
final class BatchPlanner {

	/** A sequence with no more unread tokens than this is decoding, not prefilling. */
	static final int LONGEST_DECODE_STEP = 16;

	/** A prompt is long if it needs more chunks than this. */
	private static final int SHORT_PROMPT_CHUNKS = 2;

	private final int chunk;

	private final int idleChunk;

	private final boolean stopsAtSnapshots;

	private final DecodeStep batch;

	private final ScoringPlanner scorings;

	private final PrefillPace pace = new PrefillPace();

	private int prefilled;

	/**
	 * @param stopsAtSnapshots whether a snapshot can be taken only at the end of a pass
	 */
	BatchPlanner(int chunk, int idleChunk, boolean stopsAtSnapshots, DecodeStep batch, ScoringPlanner scorings) {
		this.chunk = chunk;
		this.idleChunk = Math.max(chunk, idleChunk);
		this.stopsAtSnapshots = stopsAtSnapshots;
		this.batch = batch;
		this.scorings = scorings;
	}

	/**
	 * @param candidates sequences that have a cache, the oldest first
	 * @param idle whether no other sequence is running or waiting
	 */
	void fill(List<ScheduledSequence> candidates, boolean idle) {
		int chunk = idle ? this.idleChunk : this.chunk;
		this.batch.clear();
		this.scorings.beginStep();
		this.prefilled = 0;
		int longPrompts = (int) candidates.stream().filter(this::isReadingLongPrompt).count();
		int paced = Math.min(chunk,
				(longPrompts < candidates.size()) ? this.pace.tokensFor(longPrompts) : this.pace.tokensAlone());
		ScheduledSequence oldest = candidates.stream().filter(BatchPlanner::isPrefilling).findFirst().orElse(null);
		int keptForOldest = (oldest == null) ? 0
				: Math.min(Math.ceilDiv(isReadingLongPrompt(oldest) ? paced : chunk, 4), oldest.toPrefill());
		for (ScheduledSequence scheduled : candidates.stream()
			.sorted(Comparator.comparingInt(ScheduledSequence::toPrefill))
			.toList()) {
			keptForOldest = scheduled.equals(oldest) ? 0 : keptForOldest;
			boolean isLong = isReadingLongPrompt(scheduled);
			int room = chunk - this.prefilled - keptForOldest;
			int taken = add(scheduled, Math.max(0, isLong ? Math.min(room, paced - keptForOldest) : room));
			this.prefilled += taken;
			paced -= isLong ? taken : 0;
		}
	}

	void recordPass(long nanos) {
		this.pace.record(nanos, this.prefilled);
	}

	private static boolean isPrefilling(ScheduledSequence scheduled) {
		return scheduled.unread() > LONGEST_DECODE_STEP || scheduled.unreadOfBaseline() > 0;
	}

	private boolean isReadingLongPrompt(ScheduledSequence scheduled) {
		return scheduled.unread() > LONGEST_DECODE_STEP
				&& scheduled.unreadAtOpening > (long) SHORT_PROMPT_CHUNKS * this.chunk;
	}

	/** Returns how many tokens of the room for prefill the sequence took. */
	private int add(ScheduledSequence scheduled, int room) {
		Scoring scoring = scheduled.sequence.scoring();
		if (scoring != null && scheduled.unread() > 0) {
			// A recurrent model has lost the pass in which it paused, with its draft.
			this.batch.catchUp(scheduled, Objects.requireNonNull(scheduled.cache));
			return 0;
		}
		if (scoring != null) {
			return this.scorings.add(scheduled, scoring, room);
		}
		// The tokens that need logits are all read in the sequence's last chunk.
		int lastChunk = scheduled.sequence.firstTokenNeedingLogits();
		int snapshot = this.stopsAtSnapshots ? scheduled.snapshots.next(scheduled.read()) : Integer.MAX_VALUE;
		int count = (snapshot <= lastChunk) ? snapshot - scheduled.read() : scheduled.unread();
		boolean isPrefill = count > LONGEST_DECODE_STEP;
		if (isPrefill && count > room) {
			count = Math.min(room, lastChunk - scheduled.read());
		}
		if (count > 0) {
			this.batch.add(scheduled, Objects.requireNonNull(scheduled.cache), count);
		}
		return isPrefill ? count : 0;
	}

}
