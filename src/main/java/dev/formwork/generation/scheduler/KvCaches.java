package dev.formwork.generation.scheduler;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

import dev.formwork.model.LanguageModel;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/**
 * Opens, keeps and frees one model's KV caches. For the model's thread only.
 * <p>
 * Running sequences come first. What they leave goes to the caches of sequences that have
 * lost their slot, then to snapshots, and last to the prefix cache. A new sequence looks
 * for its prefix before anything is evicted for it.
 */
final class KvCaches {

	/**
	 * A sequence waits for another's prefill if it can then reuse this many more tokens.
	 */
	private static final int WORTH_WAITING_FOR = 32;

	private final LanguageModel model;

	private final Vocabulary vocabulary;

	private final KvBudget budget;

	private final PrefixCache prefixes;

	private final boolean reusesPrefixes;

	KvCaches(LanguageModel model, Vocabulary vocabulary, KvBudget budget, PrefixCache prefixes,
			boolean reusesPrefixes) {
		this.model = model;
		this.vocabulary = vocabulary;
		this.budget = budget;
		this.prefixes = prefixes;
		this.reusesPrefixes = reusesPrefixes;
	}

	/** What is kept only to save work later. */
	long reusableBytes(List<ScheduledSequence> sequences) {
		long bytes = this.prefixes.bytes();
		for (ScheduledSequence scheduled : sequences) {
			bytes += scheduled.snapshotBytes() + (scheduled.isParked() ? this.budget.neededBy(scheduled.sequence) : 0);
		}
		return bytes;
	}

	/**
	 * Gives a cache to each running sequence that is not better off waiting for one, and
	 * frees what does not fit.
	 * @param spare the bytes that the running sequences do not need
	 */
	void fit(List<ScheduledSequence> sequences, long spare) {
		long forPrefixes = keepWithin(sequences, spare);
		List<ScheduledSequence> opening = sequences.stream()
			.filter((scheduled) -> scheduled.running && scheduled.cache == null)
			.toList();
		// Until a sequence has its cache, the memory for it can still hold its prefix. A
		// prefix that has been found is also the last to be evicted.
		for (ScheduledSequence scheduled : opening) {
			forPrefixes += this.budget.neededBy(scheduled.sequence);
			findKept(scheduled);
		}
		for (ScheduledSequence scheduled : opening) {
			forPrefixes -= this.budget.neededBy(scheduled.sequence);
			long room = forPrefixes;
			scheduled.guard(() -> open(scheduled, sequences, room));
		}
		// A copy brings its source's snapshots with it.
		this.prefixes.shrinkTo(opening.isEmpty() ? forPrefixes : keepWithin(sequences, spare));
	}

	/** Returns what is left for the prefix cache. */
	private long keepWithin(List<ScheduledSequence> sequences, long spare) {
		long left = Math.max(0, spare);
		for (ScheduledSequence scheduled : sequences) {
			if (scheduled.isParked() && this.budget.neededBy(scheduled.sequence) > left) {
				scheduled.dropCache();
			}
			left -= scheduled.isParked() ? this.budget.neededBy(scheduled.sequence) : 0;
		}
		for (ScheduledSequence scheduled : sequences) {
			if (scheduled.cache != null && scheduled.snapshotBytes() > left) {
				scheduled.cache.shrinkSnapshots(left);
			}
			left -= scheduled.snapshotBytes();
		}
		return left;
	}

	private PrefixCache.@Nullable Match findKept(ScheduledSequence scheduled) {
		return this.prefixes.find(scheduled.owner().tenant(), scheduled.sequence.tokens(),
				scheduled.sequence.firstTokenNeedingLogits());
	}

	/**
	 * Creates a sequence's cache from the longest matching prefix that a finished or live
	 * sequence has. It creates none if another is about to read a much longer one, which
	 * is worth the wait: that is how {@code n} choices share one prefill.
	 */
	private void open(ScheduledSequence scheduled, List<ScheduledSequence> sequences, long forPrefixes) {
		Sequence sequence = scheduled.sequence;
		PrefixCache.Match kept = findKept(scheduled);
		List<Relative> relatives = relativesOf(scheduled, sequences);
		Relative live = relatives.stream().max(Comparator.comparingInt(Relative::ready)).orElse(null);
		int keptLength = (kept != null) ? kept.length() : 0;
		int length = Math.max(keptLength, (live != null) ? live.ready() : 0);
		// Short prompts are read first, so a much longer one would be slow to follow.
		Relative leader = relatives.stream()
			.filter((relative) -> relative.isComing()
					&& relative.scheduled().unread() <= 2L * (sequence.length() - length))
			.max(Comparator.comparingInt(Relative::shared))
			.orElse(null);
		if (leader != null && leader.shared() >= length + WORTH_WAITING_FOR) {
			planSnapshot(leader.scheduled(), leader.shared());
			return;
		}
		planSnapshots(scheduled, relatives, length);
		if (!scheduled.hadCache) {
			scheduled.hadCache = true;
			sequence.observer().onPrefixReused(Math.min(length, sequence.promptLength()));
		}
		scheduled.unreadAtOpening = sequence.length() - length;
		if (kept != null && keptLength == length) {
			scheduled.cache = this.prefixes.restore(kept, forPrefixes);
			scheduled.tookPrefix = !this.prefixes.holds(kept);
		}
		else {
			this.prefixes.shrinkTo(forPrefixes);
			scheduled.cache = (live != null && length > 0) ? live.cache().copyPrefix(length) : this.model.newCache();
		}
	}

	private List<Relative> relativesOf(ScheduledSequence scheduled, List<ScheduledSequence> sequences) {
		List<Relative> relatives = new ArrayList<>();
		for (ScheduledSequence other : sequences) {
			if (this.reusesPrefixes && other.cache != null
					&& other.owner().tenant().partition().equals(scheduled.owner().tenant().partition())) {
				relatives.add(new Relative(other, other.cache,
						PrefixCache.sharedLength(scheduled.sequence.tokens(),
								scheduled.sequence.firstTokenNeedingLogits(), other.sequence.tokens(),
								other.sequence.length())));
			}
		}
		return relatives;
	}

	private void planSnapshots(ScheduledSequence scheduled, List<Relative> relatives, int reused) {
		if (!wantsSnapshots(scheduled)) {
			return;
		}
		Sequence sequence = scheduled.sequence;
		int shared = Math.max(relatives.stream().mapToInt(Relative::shared).max().orElse(0), this.prefixes
			.longestShared(scheduled.owner().tenant(), sequence.tokens(), sequence.firstTokenNeedingLogits()));
		if (shared >= reused + WORTH_WAITING_FOR) {
			scheduled.snapshots.add(shared);
		}
		scheduled.snapshots.addTurnEnds(sequence, this.vocabulary);
	}

	private void planSnapshot(ScheduledSequence scheduled, int length) {
		if (wantsSnapshots(scheduled)) {
			scheduled.snapshots.add(length);
		}
	}

	private boolean wantsSnapshots(ScheduledSequence scheduled) {
		return this.model.usesSnapshots() && this.reusesPrefixes && !scheduled.sequence.isLookahead();
	}

	/** Takes the cache of a sequence that is over, and keeps it for reuse. */
	void retire(ScheduledSequence scheduled) {
		Sequence sequence = scheduled.sequence;
		// A lookahead's cache is worth keeping only in place of its reply's.
		if (scheduled.cache != null && this.reusesPrefixes && (!sequence.isLookahead() || scheduled.tookPrefix)) {
			this.prefixes.add(scheduled.owner().tenant(), sequence.tokens(), sequence.promptLength(), scheduled.cache);
			scheduled.cache = null;
		}
		scheduled.dropCache();
	}

	/** A live sequence, and how many tokens it has in common with a new one. */
	private record Relative(ScheduledSequence scheduled, LanguageModel.Cache cache, int shared) {

		int ready() {
			return this.cache.restorable(Math.min(this.shared, this.cache.length()));
		}

		boolean isComing() {
			return this.scheduled.running && this.shared > this.cache.length();
		}

	}

}
