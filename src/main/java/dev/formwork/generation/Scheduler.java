package dev.formwork.generation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

import dev.formwork.model.LanguageModel;
import org.jspecify.annotations.Nullable;

/**
 * Shares one model between sequences by continuous batching.
 * <p>
 * Each step is one forward pass. Every decoding sequence is in it, with the token that it
 * last sampled and any that were forced since, and so is a bounded chunk of prompts, so
 * that a long prompt slows the others without stopping them. Sequences join and leave
 * between any two steps, in the order of their arrival.
 * <p>
 * Most replies use a small part of their {@code max_tokens}, so a sequence is admitted
 * when its prompt and a short reply fit the KV budget. If the running ones then outgrow
 * it, the youngest gives up its cache, and is read anew when there is room. The oldest
 * always fits, because {@link #contextLength()} is what the budget holds.
 */
final class Scheduler {

	private static final int EXPECTED_REPLY_TOKENS = 256;

	/** A sequence with no more unread tokens than this is decoding, not prefilling. */
	private static final int LONGEST_DECODE_STEP = 16;

	/** A shared start of a prompt is worth a step's wait if it saves this many tokens. */
	private static final int WORTH_WAITING_FOR = 32;

	private final LanguageModel model;

	private final SchedulerProperties properties;

	private final long budget;

	private final int contextLength;

	private final PrefixCache prefixes;

	private final Batch batch;

	private final BlockingQueue<Sequence> arrivals = new LinkedBlockingQueue<>();

	private final Deque<Slot> waiting = new ArrayDeque<>();

	/** The oldest comes first. */
	private final List<Slot> running = new ArrayList<>();

	private volatile boolean stopped;

	private volatile SchedulerStatus status;

	Scheduler(LanguageModel model, int vocabularySize, SchedulerProperties properties) {
		this.model = model;
		this.properties = properties;
		this.budget = properties.kvBudget().toBytes();
		this.contextLength = longestWithinBudget();
		this.prefixes = new PrefixCache(model);
		this.batch = new Batch(model, vocabularySize, properties.partialLogits());
		this.status = measure();
	}

	private int longestWithinBudget() {
		int fits = 0;
		for (int most = this.model.contextLength(); fits < most;) {
			int middle = most - (most - fits) / 2;
			if (this.model.cacheBytes(middle) <= this.budget) {
				fits = middle;
			}
			else {
				most = middle - 1;
			}
		}
		return fits;
	}

	/** The longest sequence that both the model and the KV budget hold. */
	int contextLength() {
		return this.contextLength;
	}

	/** Any thread may call this. */
	SchedulerStatus status() {
		return this.status;
	}

	private SchedulerStatus measure() {
		long bytes = 0;
		for (Slot slot : this.running) {
			bytes += this.model.cacheBytes(slot.read());
		}
		return new SchedulerStatus(System.nanoTime(), this.running.size(), this.waiting.size(),
				this.properties.batchSize(), bytes, this.prefixes.bytes(), this.budget);
	}

	/** Any thread may call this. */
	void submit(Sequence sequence) {
		this.arrivals.add(sequence);
		if (this.stopped && this.arrivals.remove(sequence)) {
			sequence.owner().updates().accept(new Update.Dropped());
		}
	}

	/** Serves sequences on the model's thread until that is interrupted. */
	void run() {
		try {
			while (!Thread.currentThread().isInterrupted()) {
				if (this.running.isEmpty() && this.waiting.isEmpty()) {
					this.status = measure();
					this.waiting.add(new Slot(this.arrivals.take()));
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
		this.waiting.removeIf(this::leavesQueue);
		admit();
		this.status = measure();
		for (Slot slot : this.running) {
			slot.guard(() -> prepare(slot));
		}
		retire();
		fitBudget();
		fillBatch();
		if (!this.batch.slots().isEmpty()) {
			runBatch();
		}
		retire();
	}

	private void takeArrivals() {
		for (Sequence arrived = this.arrivals.poll(); arrived != null; arrived = this.arrivals.poll()) {
			// A lookahead is short, and belongs to a request that has had its turn.
			if (arrived.owner().isLookahead()) {
				this.waiting.addFirst(new Slot(arrived));
			}
			else {
				this.waiting.add(new Slot(arrived));
			}
		}
	}

	private boolean leavesQueue(Slot slot) {
		slot.guard(slot.sequence::heedOperator);
		Deadline deadline = slot.sequence.owner().deadline();
		String pressure = deadline.pressure();
		// At a shutdown the running sequences are about to make room for this one.
		if (pressure != null && !slot.sequence.isOver() && (deadline.isLate() || deadline.isOver())) {
			slot.guard(() -> slot.sequence.processor().abandon(pressure));
		}
		return slot.sequence.isOver();
	}

	private void admit() {
		long expected = 0;
		for (Slot slot : this.running) {
			expected += expectedBytes(slot.sequence);
		}
		while (!this.waiting.isEmpty() && this.running.size() < this.properties.batchSize()) {
			Slot next = this.waiting.getFirst();
			expected += expectedBytes(next.sequence);
			if (expected > this.budget && !this.running.isEmpty()) {
				return;
			}
			this.running.add(this.waiting.removeFirst());
			next.sequence.owner().onAdmission().run();
			next.sequence.trace().enter(SequenceTrace.Stage.PREFILL);
		}
	}

	private long expectedBytes(Sequence sequence) {
		return this.model.cacheBytes(Math.min(sequence.maxLength(), sequence.length() + EXPECTED_REPLY_TOKENS));
	}

	private void prepare(Slot slot) {
		Sequence sequence = slot.sequence;
		sequence.heedOperator();
		if (sequence.isOver()) {
			return;
		}
		Deadline deadline = sequence.owner().deadline();
		String pressure = deadline.pressure();
		boolean farFromWriting = slot.unread() > this.properties.prefillChunk() + LONGEST_DECODE_STEP;
		if (pressure != null && (deadline.isOver() || (deadline.isLate() && farFromWriting))) {
			sequence.processor().abandon(pressure);
			return;
		}
		if (pressure != null && !slot.hurried) {
			slot.hurried = true;
			sequence.processor().hurry(pressure);
		}
		sequence.processor()
			.writeUnasked(this.properties.forcedTokens(), Math.min(this.model.maxLogitRows(), LONGEST_DECODE_STEP));
	}

	private void retire() {
		this.running.removeIf((slot) -> {
			if (!slot.sequence.isOver()) {
				return false;
			}
			if (slot.cache != null && this.properties.prefixCache() && !slot.sequence.owner().isLookahead()) {
				this.prefixes.add(slot.sequence.tokens(), slot.sequence.promptLength(), slot.cache);
				slot.cache = null;
			}
			slot.dropCache();
			return true;
		});
	}

	private void fitBudget() {
		long needed = 0;
		for (Slot slot : this.running) {
			needed += this.model.cacheBytes(slot.sequence.length());
		}
		while (needed > this.budget && this.running.size() > 1) {
			Slot youngest = this.running.removeLast();
			needed -= this.model.cacheBytes(youngest.sequence.length());
			youngest.dropCache();
			youngest.sequence.trace().enter(SequenceTrace.Stage.WAITING);
			this.waiting.addFirst(youngest);
		}
		this.prefixes.shrinkTo(this.budget - needed);
	}

	private void fillBatch() {
		this.batch.clear();
		// A suspect runs alone, so that a second failure is known to be its own.
		List<Slot> candidates = this.running.stream()
			.filter((slot) -> slot.suspect)
			.findFirst()
			.map(List::of)
			.orElse(this.running);
		int chunk = this.properties.prefillChunk();
		for (Slot slot : candidates) {
			if (slot.cache == null && chunk > 0) {
				slot.guard(() -> slot.cache = openCache(slot));
			}
			if (slot.cache == null) {
				continue;
			}
			int count = slot.unread();
			if (count > LONGEST_DECODE_STEP) {
				// The tokens that need logits are all read in the sequence's last chunk.
				count = (count <= chunk) ? count
						: Math.min(chunk, slot.sequence.firstTokenNeedingLogits() - slot.read());
				chunk -= count;
			}
			if (count > 0) {
				this.batch.add(slot, slot.cache, count);
			}
		}
	}

	/**
	 * Starts a cache from the longest prefix that a finished or running sequence has
	 * read. Returns null if it is better to wait for one that is being read right now.
	 */
	private LanguageModel.@Nullable Cache openCache(Slot slot) {
		Sequence sequence = slot.sequence;
		int usable = sequence.firstTokenNeedingLogits();
		PrefixCache.Match best = this.prefixes.find(sequence.tokens(), usable);
		int coming = 0;
		for (Slot other : this.running) {
			if (other.cache != null && this.properties.prefixCache()) {
				int shared = PrefixCache.sharedLength(sequence.tokens(), usable, other.sequence.tokens(),
						other.sequence.length());
				int ready = Math.min(shared, other.read());
				if (ready > ((best != null) ? best.length() : 0)) {
					best = new PrefixCache.Match(other.cache, ready);
				}
				coming = Math.max(coming, this.batch.slots().contains(other) ? shared : 0);
			}
		}
		int length = (best != null) ? best.length() : 0;
		if (coming >= length + WORTH_WAITING_FOR) {
			return null;
		}
		if (!slot.begun) {
			slot.begun = true;
			sequence.setCachedTokens(Math.min(length, sequence.promptLength()));
		}
		return (best != null) ? best.cache().copyPrefix(length) : this.model.newCache();
	}

	private void runBatch() {
		try {
			this.batch.run();
		}
		catch (RuntimeException | OutOfMemoryError | StackOverflowError | AssertionError ex) {
			// If memory ran out, this is the memory that can be spared.
			this.prefixes.clear();
			for (Slot slot : this.batch.slots()) {
				slot.dropCache();
				slot.suspect = true;
			}
			if (this.batch.slots().size() == 1) {
				this.batch.slots().getFirst().fail(ex);
			}
		}
	}

	private void dropEverything() {
		this.stopped = true;
		takeArrivals();
		this.running.addAll(this.waiting);
		this.running.forEach((slot) -> slot.sequence.owner().updates().accept(new Update.Dropped()));
		this.running.forEach(Slot::dropCache);
		this.prefixes.clear();
	}

}
