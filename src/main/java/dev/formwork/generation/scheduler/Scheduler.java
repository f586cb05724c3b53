package dev.formwork.generation.scheduler;

import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongPredicate;

import dev.formwork.generation.SchedulerStatus;
import dev.formwork.generation.memory.Allowance;
import dev.formwork.generation.memory.MemoryBudget;
import dev.formwork.model.LanguageModel;
import dev.formwork.support.Internal;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shares one model between sequences by continuous batching.
 * <p>
 * Each step is one forward pass. It has every decoding sequence, with the token that it
 * last sampled and any that jump-forward has written since. It also has a bounded chunk
 * of prefill, so that a long prompt slows the others without stopping them: see
 * {@link BatchPlanner}. The {@link DraftPlanner} may add guesses at the next tokens.
 * <p>
 * Before each step, the slots are given out anew in the order of the {@link FairQueue}. A
 * waiting sequence gets one if its prompt and a short reply fit the memory that those
 * before it leave, and a running one keeps it for as long as its tokens fit. One that
 * loses its slot is pre-empted: it keeps its KV cache if there is room, and is prefilled
 * again if not. The oldest always fits in the end, because {@link #contextLength()} is
 * what the budget holds.
 * <p>
 * A running sequence sits out a step while it has a {@link GrammarDebt}. One that has
 * paused to score labels stays in the batch, where the {@link ScoringPlanner} gives it a
 * bounded share of each pass.
 * <p>
 * If a forward pass fails, its sequences become suspects, and each runs again alone. One
 * that fails again is ended, and the others go on.
 */
@Internal
public final class Scheduler {

	private static final Logger logger = LoggerFactory.getLogger(Scheduler.class);

	/** How often a scheduler that has work looks whether its memory has come. */
	private static final Duration MEMORY_POLL_INTERVAL = Duration.ofMillis(5);

	private static final String STOPPED = "The model stopped before the reply was complete.";

	private final LanguageModel model;

	private final SchedulerProperties properties;

	private final MemoryBudget.Account account;

	private final LongPredicate makeRoom;

	private final KvBudget budget;

	private final PrefixCache prefixes;

	private final KvCaches caches;

	private final Sampler sampler;

	private final DecodeStep batch;

	private final ScoringPlanner scorings;

	private final BatchPlanner planner;

	/** Null if nothing is drafted. */
	private final @Nullable DraftPlanner drafts;

	private final Queue<Sequence> arrivals = new ConcurrentLinkedQueue<>();

	private final FairQueue queue;

	private long arrived;

	private boolean suspectRanLast;

	private volatile boolean stopped;

	private volatile SchedulerStatus status;

	/**
	 * @param makeRoom starts to unload other models until a cache of so many bytes fits,
	 * and says whether it will
	 */
	public Scheduler(LanguageModel model, Vocabulary vocabulary, SchedulerProperties properties,
			MemoryBudget.Account account, LongPredicate makeRoom) {
		this.model = model;
		this.properties = properties;
		this.account = account;
		this.makeRoom = makeRoom;
		this.budget = new KvBudget(model, properties.kvBudget(), account);
		this.prefixes = new PrefixCache(model);
		this.caches = new KvCaches(model, vocabulary, this.budget, this.prefixes, properties.prefixCache());
		this.sampler = new Sampler(vocabulary.size());
		this.batch = new DecodeStep(model, vocabulary.size(), properties, this.sampler);
		this.scorings = new ScoringPlanner(model, this.budget, properties.prefixCache() ? this.prefixes : null,
				this.batch);
		this.planner = new BatchPlanner(properties.prefillChunk(), properties.idlePrefillChunkFor(model),
				model.isRecurrent(), this.batch, this.scorings);
		this.drafts = (properties.speculation() && model.canTruncate())
				? new DraftPlanner(model, this.batch, properties.forcedTokens()) : null;
		this.queue = new FairQueue(properties.batchSize());
		this.status = measure();
	}

	/** The longest sequence that both the model and the KV budget hold. */
	public int contextLength() {
		return this.budget.contextLength();
	}

	/** The property to raise for a longer context, if the model has one. */
	public String limitingSetting() {
		return this.budget.limitingSetting();
	}

	/** Any thread may call this. */
	public SchedulerStatus status() {
		return this.status;
	}

	private SchedulerStatus measure() {
		int running = 0;
		long bytes = 0;
		for (ScheduledSequence scheduled : this.queue.byTurn()) {
			running += scheduled.running ? 1 : 0;
			bytes += (scheduled.cache != null) ? this.model.cacheBytes(scheduled.read()) + scheduled.snapshotBytes()
					: 0;
		}
		return new SchedulerStatus(System.nanoTime(), running, this.queue.size() - running, this.properties.batchSize(),
				bytes, this.prefixes.bytes(), this.budget.bytes());
	}

	/** Any thread may call this. */
	public void submit(Sequence sequence) {
		this.arrivals.add(sequence);
		this.account.wake();
		if (this.stopped && this.arrivals.remove(sequence)) {
			sequence.drop(STOPPED);
		}
	}

	/** Serves sequences on the model's thread until that is interrupted. */
	public void run() {
		try {
			while (!Thread.currentThread().isInterrupted()) {
				if (step()) {
					continue;
				}
				this.status = measure();
				if (this.queue.size() == 0) {
					this.account.sleep();
				}
				else {
					this.account.sleep(MEMORY_POLL_INTERVAL);
				}
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		finally {
			dropEverything();
		}
	}

	/** Returns whether there was anything to do. */
	private boolean step() {
		takeArrivals();
		this.queue.byTurn().forEach((scheduled) -> scheduled.guard(() -> actOnLimits(scheduled)));
		retire();
		assignSlots(true);
		List<ScheduledSequence> solvent = withoutDebtors();
		solvent.forEach((scheduled) -> scheduled.charge(() -> prepare(scheduled)));
		boolean someEnded = retire();
		// The tokens that were just written may not fit.
		if (!fitCaches(assignSlots(false))) {
			return false;
		}
		this.status = measure();
		this.planner.fill(apartFromSuspects(solvent.stream()
			.filter((scheduled) -> scheduled.running && scheduled.cache != null && !scheduled.sequence.isOver())
			.toList()), this.queue.size() == 1);
		boolean hasPass = !this.batch.members().isEmpty();
		long passNanos = hasPass ? runBatch() : 0;
		this.queue.byTurn().forEach((scheduled) -> scheduled.debt.payForStep(passNanos));
		return hasPass || someEnded;
	}

	private void takeArrivals() {
		for (Sequence sequence = this.arrivals.poll(); sequence != null; sequence = this.arrivals.poll()) {
			this.queue.add(new ScheduledSequence(sequence, this.arrived++));
		}
	}

	/** Ends or hurries a sequence if its request is out of time, or was told to end. */
	private void actOnLimits(ScheduledSequence scheduled) {
		scheduled.finishIfRequested();
		CancellationToken cancellation = scheduled.cancellation();
		String timeout = cancellation.timeoutReason();
		if (timeout == null || scheduled.sequence.isOver()) {
			return;
		}
		boolean isFarFromItsNextToken = !scheduled.running
				|| scheduled.toPrefill() > this.properties.prefillChunk() + BatchPlanner.LONGEST_DECODE_STEP;
		// While a shutdown winds the running sequences down, a waiting one may yet run.
		if (cancellation.isServerStopped() || cancellation.isOverdue()
				|| (cancellation.isExpired() && isFarFromItsNextToken)) {
			scheduled.abandon(timeout);
		}
		else if (scheduled.running) {
			scheduled.hurry(timeout);
		}
	}

	/** Removes the sequences that are over, and says whether there were any. */
	private boolean retire() {
		int before = this.queue.size();
		this.queue.removeIf((scheduled) -> {
			boolean isOver = scheduled.sequence.isOver();
			if (isOver) {
				scheduled.sequence.stopGuessing();
				this.caches.retire(scheduled);
			}
			return isOver;
		});
		return this.queue.size() < before;
	}

	/**
	 * Decides which sequences run.
	 * @param admits false to only take slots away
	 * @return the memory that the decision rests on
	 */
	private Allowance assignSlots(boolean admits) {
		List<ScheduledSequence> claims = this.queue.byClaim();
		int slots = this.properties.batchSize();
		Allowance allowance = this.budget.plan(claims.subList(0, Math.min(slots, claims.size())),
				this.caches.reusableBytes(claims));
		int taken = 0;
		long needed = 0;
		long expected = 0;
		for (ScheduledSequence scheduled : claims) {
			boolean runs = taken < slots && (scheduled.running || admits);
			if (runs) {
				long needs = this.budget.neededBy(scheduled.sequence);
				long expects = this.budget.expectedFor(scheduled.sequence);
				boolean isOldest = scheduled.equals(claims.getFirst());
				runs = ((scheduled.running || isOldest) ? needed + needs : expected + expects) <= allowance.sequences();
				if (runs) {
					taken++;
					needed += needs;
					expected += expects;
				}
				else if (isOldest && needs > this.account.room() && !this.makeRoom.test(needs)) {
					yieldToOtherModels(scheduled);
				}
			}
			setRunning(scheduled, runs);
		}
		return allowance;
	}

	/** A reply that has begun is closed, and one that has not can be asked for again. */
	private static void yieldToOtherModels(ScheduledSequence scheduled) {
		if (scheduled.sequence.length() > scheduled.sequence.promptLength()) {
			scheduled.guard(() -> scheduled.abandon("another model needs the memory (formwork.memory.budget)"));
		}
		else {
			scheduled.sequence.drop("An earlier request for another model needs the same memory."
					+ " Try again, or raise formwork.memory.budget.");
		}
	}

	private void setRunning(ScheduledSequence scheduled, boolean runs) {
		// A newcomer keeps its place in the waiting room, which so goes on bounding the
		// queue.
		if (runs && !scheduled.hasHadTurn && this.queue.hasTurn(scheduled)) {
			scheduled.hasHadTurn = true;
			scheduled.owner().onAdmission().run();
		}
		if (runs && !scheduled.running) {
			scheduled.sequence.observer().onAdmitted();
		}
		else if (!runs && scheduled.running) {
			scheduled.sequence.observer().onPreempted();
		}
		scheduled.running = runs;
	}

	/** The running sequences, less those in debt if any other has a use for the step. */
	private List<ScheduledSequence> withoutDebtors() {
		List<ScheduledSequence> running = this.queue.byTurn()
			.stream()
			.filter((scheduled) -> scheduled.running)
			.toList();
		if (running.stream().allMatch((scheduled) -> scheduled.debt.isOverdrawn() || scheduled.cache == null)) {
			running.forEach((scheduled) -> scheduled.debt.forgive());
		}
		return running.stream().filter((scheduled) -> !scheduled.debt.isOverdrawn()).toList();
	}

	/** Writes the tokens that need no forward pass. */
	private void prepare(ScheduledSequence scheduled) {
		actOnLimits(scheduled);
		if (scheduled.sequence.isOver()) {
			return;
		}
		scheduled.sequence.resume(this.sampler);
		this.scorings.retireBaseline(scheduled);
		if (scheduled.sequence.scoring() != null || scheduled.sequence.isOver()) {
			return;
		}
		this.batch.writeUnasked(scheduled.sequence);
	}

	/** Returns false if other models have yet to free the memory. */
	private boolean fitCaches(Allowance allowance) {
		List<ScheduledSequence> sequences = this.queue.byTurn();
		long needed = sequences.stream()
			.filter((scheduled) -> scheduled.running)
			.mapToLong((scheduled) -> this.budget.neededBy(scheduled.sequence))
			.sum();
		if (!this.account.tryHold(Math.min(allowance.total(), needed + this.caches.reusableBytes(sequences)))) {
			return false;
		}
		this.caches.fit(sequences, allowance.total() - needed);
		this.account.settle(needed + this.caches.reusableBytes(sequences));
		return true;
	}

	/**
	 * A suspect runs alone, so that a second failure is known to be its own. It gets
	 * every other step, since it may have a long prompt to read again.
	 */
	private List<ScheduledSequence> apartFromSuspects(List<ScheduledSequence> candidates) {
		List<ScheduledSequence> trusted = candidates.stream().filter((scheduled) -> !scheduled.suspect).toList();
		this.suspectRanLast = trusted.size() < candidates.size() && (trusted.isEmpty() || !this.suspectRanLast);
		return this.suspectRanLast ? candidates.stream().filter((scheduled) -> scheduled.suspect).limit(1).toList()
				: trusted;
	}

	/** Returns the nanoseconds that the pass took. */
	private long runBatch() {
		List<ScheduledSequence> members = this.batch.members();
		try {
			if (this.drafts != null) {
				this.drafts.addDrafts();
			}
			long nanos = this.batch.run();
			if (this.drafts != null) {
				this.drafts.recordPass(this.batch.tokens(), nanos);
			}
			this.planner.recordPass(nanos);
			for (ScheduledSequence scheduled : members) {
				scheduled.steps++;
				scheduled.snapshotIfDue();
			}
			return nanos;
		}
		catch (RuntimeException | OutOfMemoryError | StackOverflowError | AssertionError ex) {
			// The cause may be a lack of memory, and these are safe to free.
			this.prefixes.clear();
			this.queue.byTurn().stream().filter(ScheduledSequence::isParked).forEach(ScheduledSequence::dropCache);
			members.forEach(ScheduledSequence::dropCache);
			if (members.getFirst().suspect) {
				members.getFirst().fail(ex);
			}
			else {
				logger.warn("A forward pass failed, and each of its sequences will run again alone. Requests: {}",
						members.stream().map((scheduled) -> scheduled.owner().requestId()).distinct().toList(), ex);
				members.forEach((scheduled) -> scheduled.suspect = true);
			}
			return 0;
		}
	}

	private void dropEverything() {
		this.stopped = true;
		takeArrivals();
		this.queue.removeIf((scheduled) -> {
			scheduled.sequence.drop(STOPPED);
			scheduled.dropCache();
			return true;
		});
		this.batch.clear();
		this.prefixes.clear();
	}

}
