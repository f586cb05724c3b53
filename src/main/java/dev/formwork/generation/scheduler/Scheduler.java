package dev.formwork.generation.scheduler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

import dev.formwork.constraint.labels.Scoring;
import dev.formwork.generation.SchedulerStatus;
import dev.formwork.model.LanguageModel;
import dev.formwork.support.Internal;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/**
 * Shares one model between sequences by continuous batching.
 * <p>
 * Each step is one forward pass. It has every decoding sequence, with the token that it
 * last sampled and any that jump-forward has written since. It also has a bounded chunk
 * of prefill, so that a long prompt slows the others without stopping them. With a chunk
 * of 256, a prompt of 600 tokens takes three steps, and in each of them every decoding
 * sequence gets a token. Sequences join and leave between steps, first come first served.
 * <p>
 * A sequence is admitted when its prompt and a short reply fit the KV budget. If the
 * running sequences then outgrow the budget, the youngest is pre-empted: it loses its KV
 * cache, goes to the front of the queue, and is prefilled again when there is room. The
 * oldest always fits, because {@link #contextLength()} is what the budget holds.
 * <p>
 * On a recurrent model, a chunk of prefill ends where the sequence's {@link SnapshotPlan}
 * wants its state saved. Snapshots only speed up later prompts, so like the prefix cache
 * they are dropped when a running sequence needs their memory.
 * <p>
 * A sequence that has paused to score labels stays in the batch, where the
 * {@link ScoringPlanner} gives it a bounded share of each pass.
 * <p>
 * If a forward pass fails, its sequences become suspects, and each runs again alone. One
 * that fails alone is ended, and the others go on.
 */
@Internal
public final class Scheduler {

	/** A sequence with no more unread tokens than this is decoding, not prefilling. */
	private static final int LONGEST_DECODE_STEP = 16;

	/**
	 * A sequence waits a step for another's prefill if it can then reuse this many more
	 * tokens.
	 */
	private static final int WORTH_WAITING_FOR = 32;

	private final LanguageModel model;

	private final Vocabulary vocabulary;

	private final SchedulerProperties properties;

	private final KvBudget budget;

	private final PrefixCache prefixes;

	private final Sampler sampler;

	private final DecodeStep batch;

	private final ScoringPlanner scorings;

	private final BlockingQueue<Sequence> arrivals = new LinkedBlockingQueue<>();

	private final Deque<ScheduledSequence> waiting = new ArrayDeque<>();

	/** The oldest comes first. */
	private final List<ScheduledSequence> running = new ArrayList<>();

	private volatile boolean stopped;

	private volatile SchedulerStatus status;

	public Scheduler(LanguageModel model, Vocabulary vocabulary, SchedulerProperties properties) {
		this.model = model;
		this.vocabulary = vocabulary;
		this.properties = properties;
		this.budget = new KvBudget(model, properties.kvBudget().toBytes());
		this.prefixes = new PrefixCache(model);
		this.sampler = new Sampler(vocabulary.size());
		this.batch = new DecodeStep(model, vocabulary.size(), properties.partialLogits(), this.sampler);
		this.scorings = new ScoringPlanner(model, this.budget, properties.prefixCache() ? this.prefixes : null,
				this.batch);
		this.status = measure();
	}

	/** The longest sequence that both the model and the KV budget hold. */
	public int contextLength() {
		return this.budget.contextLength();
	}

	/** Any thread may call this. */
	public SchedulerStatus status() {
		return this.status;
	}

	private SchedulerStatus measure() {
		long bytes = 0;
		for (ScheduledSequence scheduled : this.running) {
			bytes += this.model.cacheBytes(scheduled.read()) + scheduled.snapshotBytes();
		}
		return new SchedulerStatus(System.nanoTime(), this.running.size(), this.waiting.size(),
				this.properties.batchSize(), bytes, this.prefixes.bytes(), this.budget.bytes());
	}

	/** Any thread may call this. */
	public void submit(Sequence sequence) {
		this.arrivals.add(sequence);
		if (this.stopped && this.arrivals.remove(sequence)) {
			sequence.drop();
		}
	}

	/** Serves sequences on the model's thread until that is interrupted. */
	public void run() {
		try {
			while (!Thread.currentThread().isInterrupted()) {
				if (this.running.isEmpty() && this.waiting.isEmpty()) {
					this.status = measure();
					this.waiting.add(new ScheduledSequence(this.arrivals.take()));
				}
				step();
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		finally {
			dropEverything();
		}
	}

	private void step() {
		takeArrivals();
		this.waiting.removeIf(this::endsWhileWaiting);
		admit();
		this.status = measure();
		for (ScheduledSequence scheduled : this.running) {
			scheduled.guard(() -> prepare(scheduled));
		}
		retire();
		preemptToFitBudget();
		fillBatch();
		if (!this.batch.members().isEmpty()) {
			runBatch();
		}
		retire();
	}

	private void takeArrivals() {
		for (Sequence arrived = this.arrivals.poll(); arrived != null; arrived = this.arrivals.poll()) {
			// A lookahead is short, and its request has been through the queue already.
			if (arrived.isLookahead()) {
				this.waiting.addFirst(new ScheduledSequence(arrived));
			}
			else {
				this.waiting.add(new ScheduledSequence(arrived));
			}
		}
	}

	/** Ends a waiting sequence if its request is out of time, or was told to end. */
	private boolean endsWhileWaiting(ScheduledSequence scheduled) {
		scheduled.guard(scheduled::finishIfRequested);
		CancellationToken cancellation = scheduled.cancellation();
		String timeout = cancellation.timeoutReason();
		// While a shutdown winds the running sequences down, this one may yet be
		// admitted.
		if (timeout != null && !scheduled.sequence.isOver()
				&& (cancellation.isExpired() || cancellation.isServerStopped())) {
			scheduled.guard(() -> scheduled.abandon(timeout));
		}
		return scheduled.sequence.isOver();
	}

	private void admit() {
		long expected = 0;
		for (ScheduledSequence scheduled : this.running) {
			expected += this.budget.expectedFor(scheduled.sequence);
		}
		while (!this.waiting.isEmpty() && this.running.size() < this.properties.batchSize()) {
			ScheduledSequence next = this.waiting.getFirst();
			expected += this.budget.expectedFor(next.sequence);
			if (expected > this.budget.bytes() && !this.running.isEmpty()) {
				return;
			}
			this.running.add(this.waiting.removeFirst());
			next.sequence.owner().onAdmission().run();
			next.sequence.observer().onAdmitted();
		}
	}

	/**
	 * Acts on the cancellation token, and writes the tokens that need no forward pass.
	 */
	private void prepare(ScheduledSequence scheduled) {
		scheduled.finishIfRequested();
		if (scheduled.sequence.isOver()) {
			return;
		}
		CancellationToken cancellation = scheduled.cancellation();
		String timeout = cancellation.timeoutReason();
		if (timeout != null) {
			boolean longPrefillLeft = scheduled.unread() + scheduled.unreadOfBaseline() > this.properties.prefillChunk()
					+ LONGEST_DECODE_STEP;
			if (cancellation.isServerStopped() || cancellation.isOverdue()
					|| (cancellation.isExpired() && longPrefillLeft)) {
				scheduled.abandon(timeout);
				return;
			}
			scheduled.hurry(timeout);
		}
		scheduled.sequence.resume(this.sampler);
		this.scorings.retireBaseline(scheduled);
		if (scheduled.sequence.scoring() != null || scheduled.sequence.isOver()) {
			return;
		}
		int logitRows = Math.min(this.model.maxLogitRows(), LONGEST_DECODE_STEP);
		scheduled.sequence
			.withProcessor((processor) -> processor.writeUnasked(this.properties.forcedTokens(), logitRows));
	}

	/** Removes the sequences that are over, and keeps their KV caches for reuse. */
	private void retire() {
		this.running.removeIf((scheduled) -> {
			if (!scheduled.sequence.isOver()) {
				return false;
			}
			if (scheduled.cache != null && this.properties.prefixCache() && !scheduled.sequence.isLookahead()) {
				this.prefixes.add(scheduled.sequence.tokens(), scheduled.sequence.promptLength(), scheduled.cache);
				scheduled.cache = null;
			}
			scheduled.dropCache();
			return true;
		});
	}

	private void preemptToFitBudget() {
		long needed = 0;
		for (ScheduledSequence scheduled : this.running) {
			needed += this.budget.neededBy(scheduled.sequence);
		}
		while (needed > this.budget.bytes() && this.running.size() > 1) {
			ScheduledSequence youngest = this.running.removeLast();
			needed -= this.budget.neededBy(youngest.sequence);
			youngest.dropCache();
			youngest.sequence.observer().onPreempted();
			this.waiting.addFirst(youngest);
		}
		long spare = this.budget.bytes() - needed;
		for (ScheduledSequence scheduled : this.running) {
			if (scheduled.cache != null && scheduled.snapshotBytes() > spare) {
				scheduled.cache.dropSnapshots();
			}
			spare -= scheduled.snapshotBytes();
		}
		this.prefixes.shrinkTo(spare);
	}

	private void fillBatch() {
		this.batch.clear();
		this.scorings.beginStep();
		// A suspect runs alone, so that a second failure is known to be its own.
		List<ScheduledSequence> candidates = this.running.stream()
			.filter((scheduled) -> scheduled.suspect)
			.findFirst()
			.map(List::of)
			.orElse(this.running);
		int chunk = this.properties.prefillChunk();
		for (ScheduledSequence scheduled : candidates) {
			Scoring scoring = scheduled.sequence.scoring();
			if (scoring != null) {
				chunk -= this.scorings.add(scheduled, scoring, chunk);
				continue;
			}
			if (scheduled.cache == null && chunk > 0) {
				scheduled.guard(() -> scheduled.cache = openCache(scheduled));
			}
			if (scheduled.cache == null) {
				continue;
			}
			// The tokens that need logits are all read in the sequence's last chunk.
			int lastChunk = scheduled.sequence.firstTokenNeedingLogits();
			int snapshot = scheduled.snapshots.next(scheduled.read());
			int count = (snapshot <= lastChunk) ? snapshot - scheduled.read() : scheduled.unread();
			if (count > LONGEST_DECODE_STEP) {
				count = (count <= chunk) ? count : Math.min(chunk, lastChunk - scheduled.read());
				chunk -= count;
			}
			if (count > 0) {
				this.batch.add(scheduled, scheduled.cache, count);
			}
		}
	}

	/**
	 * Creates a sequence's KV cache, as a copy of the longest matching prefix that a
	 * finished or running sequence has. Returns null if this step prefills a much longer
	 * one, which is worth the wait: that is how {@code n} choices share one prefill.
	 */
	private LanguageModel.@Nullable Cache openCache(ScheduledSequence scheduled) {
		Sequence sequence = scheduled.sequence;
		int usable = sequence.firstTokenNeedingLogits();
		PrefixCache.Match best = this.prefixes.find(sequence.tokens(), usable);
		int longestShared = this.prefixes.longestShared(sequence.tokens(), usable);
		ScheduledSequence leader = null;
		int coming = 0;
		for (ScheduledSequence other : this.running) {
			if (other.cache != null && this.properties.prefixCache()) {
				int shared = PrefixCache.sharedLength(sequence.tokens(), usable, other.sequence.tokens(),
						other.sequence.length());
				int ready = other.cache.restorable(Math.min(shared, other.read()));
				if (ready > ((best != null) ? best.length() : 0)) {
					best = new PrefixCache.Match(other.cache, ready);
				}
				if (shared > Math.max(coming, other.read()) && this.batch.members().contains(other)) {
					leader = other;
					coming = shared;
				}
				longestShared = Math.max(longestShared, shared);
			}
		}
		int length = (best != null) ? best.length() : 0;
		if (leader != null && coming >= length + WORTH_WAITING_FOR) {
			planSnapshot(leader, coming);
			return null;
		}
		if (longestShared >= length + WORTH_WAITING_FOR) {
			planSnapshot(scheduled, longestShared);
		}
		if (wantsSnapshots(scheduled)) {
			scheduled.snapshots.addTurnEnds(sequence, this.vocabulary);
		}
		if (!scheduled.hadCache) {
			scheduled.hadCache = true;
			sequence.observer().onPrefixReused(Math.min(length, sequence.promptLength()));
		}
		return (best != null) ? best.cache().copyPrefix(length) : this.model.newCache();
	}

	private void planSnapshot(ScheduledSequence scheduled, int length) {
		if (wantsSnapshots(scheduled)) {
			scheduled.snapshots.add(length);
		}
	}

	private boolean wantsSnapshots(ScheduledSequence scheduled) {
		return this.model.isRecurrent() && this.properties.prefixCache() && !scheduled.sequence.isLookahead();
	}

	private void runBatch() {
		try {
			this.batch.run();
			this.batch.members().forEach(ScheduledSequence::snapshotIfDue);
		}
		catch (RuntimeException | OutOfMemoryError | StackOverflowError | AssertionError ex) {
			// The cause may be a lack of memory, and the prefix cache is safe to free.
			this.prefixes.clear();
			for (ScheduledSequence scheduled : this.batch.members()) {
				scheduled.dropCache();
				scheduled.suspect = true;
			}
			if (this.batch.members().size() == 1) {
				this.batch.members().getFirst().fail(ex);
			}
		}
	}

	private void dropEverything() {
		this.stopped = true;
		takeArrivals();
		this.running.addAll(this.waiting);
		this.running.forEach((scheduled) -> scheduled.sequence.drop());
		this.running.forEach(ScheduledSequence::dropCache);
		this.prefixes.clear();
	}

}
