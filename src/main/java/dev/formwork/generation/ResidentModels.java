package dev.formwork.generation;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

import dev.formwork.generation.memory.MemoryBudget;
import dev.formwork.model.ModelException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows which models are in memory and who is using them, and decides which to unload.
 * Safe for use by several threads.
 * <p>
 * A model that is to be unloaded takes no new users, and its thread is stopped when the
 * last one has left. When a model needs room, idle ones go first, the least recently used
 * first. Busy ones go only if that is not enough, so two models that do not fit together
 * take turns.
 */
final class ResidentModels {

	private static final Logger logger = LoggerFactory.getLogger(ResidentModels.class);

	private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

	private final MemoryBudget budget;

	private final Consumer<Resident> serve;

	private final Map<String, Resident> residents = new HashMap<>();

	/** The models that wait for room for their weights. Only the first may take it. */
	private final SequencedSet<Resident> awaitingRoom = new LinkedHashSet<>();

	/**
	 * @param serve runs on a model's own thread: loads it, and serves until interrupted
	 */
	ResidentModels(MemoryBudget budget, Consumer<Resident> serve) {
		this.budget = budget;
		this.serve = serve;
	}

	synchronized Optional<Resident> find(String id) {
		return Optional.ofNullable(this.residents.get(id));
	}

	synchronized List<Resident> all() {
		return List.copyOf(this.residents.values());
	}

	/**
	 * Counts a user of a model, and starts loading it if need be.
	 * @return null while it is being unloaded
	 */
	synchronized @Nullable Resident enter(String id, String threadName) {
		Resident resident = this.residents.computeIfAbsent(id, (_) -> new Resident(id, threadName));
		if (resident.leaving) {
			return null;
		}
		resident.users++;
		if (resident.thread.getState() == Thread.State.NEW) {
			resident.thread.start();
		}
		return resident;
	}

	synchronized void unloadIdle(Duration idleTime) {
		for (Resident resident : this.residents.values()) {
			if (resident.isIdle() && System.nanoTime() - resident.lastUse > idleTime.toNanos()) {
				resident.unload("it has been idle for formwork.memory.idle-time");
			}
		}
	}

	/** One load of a model, from its start until all of it is freed. */
	final class Resident {

		final String id;

		final MemoryBudget.Account account = ResidentModels.this.budget.open();

		final CompletableFuture<ServedModel> ready = new CompletableFuture<>();

		final CompletableFuture<@Nullable Void> gone = new CompletableFuture<>();

		final Thread thread;

		private int users;

		private long lastUse = System.nanoTime();

		private boolean leaving;

		private Resident(String id, String threadName) {
			this.id = id;
			// A daemon, since a download may ignore an interrupt.
			this.thread = Thread.ofPlatform().name(threadName).daemon().unstarted(this::run);
		}

		private void run() {
			Throwable failure = null;
			try {
				ResidentModels.this.serve.accept(this);
			}
			catch (RuntimeException | Error ex) {
				failure = ex;
			}
			// Whoever hears of the end may ask for the model again at once.
			synchronized (ResidentModels.this) {
				ResidentModels.this.residents.remove(this.id);
				ResidentModels.this.awaitingRoom.remove(this);
				this.account.close();
			}
			if (failure != null && !this.ready.completeExceptionally(failure)) {
				logger.error("The model {} has stopped", this.id, failure);
			}
			this.gone.complete(null);
		}

		/** Makes the model available, unless it was unloaded while it loaded. */
		void publish(ServedModel model) {
			this.ready.complete(model);
			synchronized (ResidentModels.this) {
				this.lastUse = System.nanoTime();
				stopIfUnused();
			}
		}

		void leave() {
			synchronized (ResidentModels.this) {
				this.users--;
				this.lastUse = System.nanoTime();
				stopIfUnused();
			}
		}

		int users() {
			synchronized (ResidentModels.this) {
				return this.users;
			}
		}

		boolean isLeaving() {
			synchronized (ResidentModels.this) {
				return this.leaving;
			}
		}

		private boolean isIdle() {
			return this.users == 0 && this.ready.isDone();
		}

		void unload(String reason) {
			synchronized (ResidentModels.this) {
				if (!this.leaving) {
					this.leaving = true;
					logger.info("Unloading {}, because {}", this.id, reason);
					stopIfUnused();
				}
			}
		}

		private void stopIfUnused() {
			if (this.leaving && isIdle()) {
				this.thread.interrupt();
			}
		}

		/**
		 * Waits until the weights fit the budget, and counts them. For the model's
		 * thread.
		 * @throws ModelException if they never can
		 */
		void reserveWeights(long bytes) {
			if (bytes >= ResidentModels.this.budget.bytes()) {
				throw new ModelException(String.format(Locale.ROOT,
						"The weights need %,d MiB of memory, and formwork.memory.budget is %,d MiB."
								+ " Choose a smaller or a quantized model, set formwork.quantize, or raise the budget",
						bytes >> 20, ResidentModels.this.budget.bytes() >> 20));
			}
			try {
				while (!tryReserveWeights(bytes)) {
					Thread.sleep(POLL_INTERVAL);
				}
				while (!this.account.isCovered()) {
					Thread.sleep(POLL_INTERVAL);
				}
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				throw new IllegalStateException("The server stopped while the model waited for memory", ex);
			}
		}

		private boolean tryReserveWeights(long bytes) {
			synchronized (ResidentModels.this) {
				SequencedSet<Resident> queue = ResidentModels.this.awaitingRoom;
				queue.add(this);
				if (!equals(queue.getFirst())) {
					return false;
				}
				// A model that stays has to be left enough for its oldest sequence.
				if (excess(bytes, MemoryBudget.Account::committedBytes) > 0) {
					unloadOthers(bytes, MemoryBudget.Account::committedBytes, (_) -> true);
					return false;
				}
				queue.remove(this);
				this.account.setWeights(bytes);
				return true;
			}
		}

		/**
		 * Starts to unload the models whose weights keep one of this model's sequences
		 * from running. Where two would wait for each other, the later sequence gives up.
		 * @return whether the room will come
		 */
		boolean makeRoom(long cacheBytes) {
			synchronized (ResidentModels.this) {
				return unloadOthers(this.account.weightBytes() + cacheBytes, MemoryBudget.Account::weightBytes,
						(other) -> !other.account.winsDeadlockWith(this.account));
			}
		}

		private long excess(long neededBytes, ToLongFunction<MemoryBudget.Account> taken) {
			return neededBytes + others().stream().map((other) -> other.account).mapToLong(taken).sum()
					- ResidentModels.this.budget.bytes();
		}

		/** Returns whether the models that are leaving will free enough. */
		private boolean unloadOthers(long neededBytes, ToLongFunction<MemoryBudget.Account> taken,
				Predicate<Resident> willEnd) {
			long excess = excess(neededBytes, taken);
			List<Resident> candidates = others().stream()
				.filter((other) -> other.account.weightBytes() > 0 && willEnd.test(other))
				.sorted(Comparator.comparing((Resident other) -> !other.leaving)
					.thenComparing((other) -> !other.isIdle())
					.thenComparingLong((other) -> other.lastUse - this.lastUse))
				.toList();
			for (Resident other : candidates) {
				if (excess > 0) {
					excess -= taken.applyAsLong(other.account);
					other.unload(this.id + " needs its memory (formwork.memory.budget)");
				}
			}
			return excess <= 0;
		}

		private List<Resident> others() {
			return ResidentModels.this.residents.values().stream().filter((other) -> !other.equals(this)).toList();
		}

	}

}
