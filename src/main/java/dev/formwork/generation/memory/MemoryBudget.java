package dev.formwork.generation.memory;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

import dev.formwork.support.Internal;

/**
 * Keeps the weights and KV caches of all models within one number of bytes. Safe for use
 * by several threads.
 * <p>
 * Weights come first, and the models' schedulers share the rest. Only a model's own
 * thread can free its caches, so memory changes hands in two steps. Before each pass a
 * scheduler states its {@link Demand} and learns its {@link Allowance}, which wakes any
 * scheduler that now holds more than its own. That one frees the excess and
 * {@link Account#settle settles}, and only then can the first {@link Account#tryHold
 * hold} the memory.
 */
@Internal
public final class MemoryBudget {

	private final long bytes;

	private final List<Account> accounts = new ArrayList<>();

	public MemoryBudget(long bytes) {
		this.bytes = bytes;
	}

	public long bytes() {
		return this.bytes;
	}

	public synchronized long weightBytes() {
		return sum((account) -> account.weights);
	}

	public synchronized long cacheBytes() {
		return sum((account) -> account.held);
	}

	/** An account for a model that is about to be loaded. */
	public synchronized Account open() {
		Account account = new Account();
		this.accounts.add(account);
		return account;
	}

	private long sum(ToLongFunction<Account> amount) {
		return this.accounts.stream().mapToLong(amount).sum();
	}

	private long forCaches() {
		return this.bytes - weightBytes();
	}

	/** Wakes the schedulers that have to free something. */
	private List<Allowance> divide() {
		List<Allowance> allowances = Allowance.divide(forCaches(),
				this.accounts.stream().map((account) -> account.demand).toList());
		for (int i = 0; i < allowances.size(); i++) {
			if (this.accounts.get(i).held > allowances.get(i).total()) {
				this.accounts.get(i).wake();
			}
		}
		return allowances;
	}

	/** One model's part of the budget, and the signal that its thread sleeps on. */
	@Internal
	public final class Account implements AutoCloseable {

		private final Semaphore signal = new Semaphore(0);

		private long weights;

		private long held;

		private Demand demand = Demand.NONE;

		private Account() {
		}

		public long weightBytes() {
			synchronized (MemoryBudget.this) {
				return this.weights;
			}
		}

		/** What this model's caches could take if no other model were loaded. */
		public long roomAlone() {
			return MemoryBudget.this.bytes - weightBytes();
		}

		/** What all models' caches may take, beside the weights that are loaded now. */
		public long room() {
			synchronized (MemoryBudget.this) {
				return forCaches();
			}
		}

		/**
		 * The least that this model needs to go on: its weights and its oldest sequence.
		 */
		public long committedBytes() {
			synchronized (MemoryBudget.this) {
				return this.weights + this.demand.essential();
			}
		}

		/**
		 * Whether this model has the older of two sequences that can each go on only once
		 * the other's model has been unloaded.
		 */
		public boolean winsDeadlockWith(Account other) {
			synchronized (MemoryBudget.this) {
				return Math.min(this.demand.essential(), other.demand.essential()) > forCaches()
						&& this.demand.since() - other.demand.since() < 0;
			}
		}

		/** Counts the weights, whether or not they fit, and has the caches make way. */
		public void setWeights(long bytes) {
			synchronized (MemoryBudget.this) {
				this.weights = bytes;
				divide();
			}
		}

		/** Whether the caches have made way for the weights. */
		public boolean isCovered() {
			synchronized (MemoryBudget.this) {
				return cacheBytes() <= Math.max(0, forCaches());
			}
		}

		public Allowance plan(Demand demand) {
			synchronized (MemoryBudget.this) {
				this.demand = demand;
				return divide().get(MemoryBudget.this.accounts.indexOf(this));
			}
		}

		/**
		 * Lets the caches grow to this size.
		 * @return false if other models have yet to free the memory
		 */
		public boolean tryHold(long bytes) {
			synchronized (MemoryBudget.this) {
				if (bytes > this.held && cacheBytes() - this.held + bytes > forCaches()) {
					return false;
				}
				this.held = Math.max(this.held, bytes);
				return true;
			}
		}

		/** States what the caches take now. */
		public void settle(long bytes) {
			synchronized (MemoryBudget.this) {
				this.held = bytes;
			}
		}

		public void wake() {
			this.signal.release();
		}

		/** Sleeps until {@link #wake} has been called, now or since the last sleep. */
		public void sleep() throws InterruptedException {
			this.signal.acquire();
			this.signal.drainPermits();
		}

		/** As {@link #sleep()}, for a limited time. */
		public void sleep(Duration longest) throws InterruptedException {
			var _ = this.signal.tryAcquire(longest.toNanos(), TimeUnit.NANOSECONDS);
			this.signal.drainPermits();
		}

		@Override
		public void close() {
			synchronized (MemoryBudget.this) {
				MemoryBudget.this.accounts.remove(this);
			}
		}

	}

}
