package dev.formwork.tensor.jvm;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;

import org.jspecify.annotations.Nullable;

/**
 * Runs a parallel loop on the cores, hundreds of times for each token.
 * <p>
 * A loop lasts microseconds, less than waking a thread takes, so workers spin between
 * loops and park only when the model is idle. Each thread takes its own share of the
 * items in order, which keeps its reads sequential, and then steals from the other
 * shares. For example, of 100 items on two threads, one starts at item 0 and the other at
 * item 50.
 * <p>
 * The caller waits for the items and not for the workers, so a worker that the system has
 * descheduled delays the loop only if it holds an item.
 */
final class Workers implements AutoCloseable {

	/** Longer than the gap between two steps, in which tokens are sampled. */
	private static final long SPIN_NANOS = 2_000_000;

	private static final int SPINS_BETWEEN_YIELDS = 256;

	/** Below this many multiplications, sharing a loop costs more than it saves. */
	private static final long SHARED_WORK = 50_000;

	/** Keeps each thread's counter on a cache line of its own. */
	private static final int SPACING = 32;

	private final Thread[] helpers;

	private final AtomicInteger parked = new AtomicInteger();

	private volatile @Nullable SharedLoop current;

	private volatile boolean closed;

	/**
	 * @param threads how many share each loop, the caller included
	 */
	Workers(int threads) {
		this.helpers = new Thread[threads - 1];
		for (int i = 0; i < this.helpers.length; i++) {
			int worker = i + 1;
			this.helpers[i] = Thread.ofPlatform().daemon().name("tensor-worker-" + worker).start(() -> serve(worker));
		}
	}

	int threads() {
		return this.helpers.length + 1;
	}

	/**
	 * Runs every item, and returns when all are done.
	 * @param work roughly how many multiplications the whole loop is worth
	 */
	void forEach(int items, long work, LoopBody body) {
		if (items == 1 || work < SHARED_WORK || this.helpers.length == 0) {
			for (int item = 0; item < items; item++) {
				body.run(item, 0);
			}
			return;
		}
		SharedLoop loop = new SharedLoop(items, threads(), body);
		this.current = loop;
		if (this.parked.get() > 0) {
			wakeHelpers();
		}
		loop.work(0);
		for (int spins = 1; loop.remaining.get() > 0; spins++) {
			pause(spins);
		}
		if (loop.failure != null) {
			throw new IllegalStateException("A tensor operation failed: " + loop.failure, loop.failure);
		}
	}

	private void serve(int worker) {
		SharedLoop done = null;
		while (!this.closed) {
			SharedLoop loop = awaitOtherThan(done);
			if (loop != null) {
				loop.work(worker);
			}
			done = loop;
		}
	}

	@SuppressWarnings("ReferenceEquality")
	private @Nullable SharedLoop awaitOtherThan(@Nullable SharedLoop done) {
		long deadline = System.nanoTime() + SPIN_NANOS;
		for (int spins = 1; this.current == done && !this.closed; spins++) {
			if (spins % SPINS_BETWEEN_YIELDS == 0 && System.nanoTime() - deadline > 0) {
				// The count rises before the last check, so a new loop is either seen
				// here or wakes this thread.
				this.parked.incrementAndGet();
				if (this.current == done && !this.closed) {
					LockSupport.park(this);
				}
				this.parked.decrementAndGet();
				deadline = System.nanoTime() + SPIN_NANOS;
			}
			pause(spins);
		}
		return this.current;
	}

	/** Spins, but lets a thread that waits for this core have it. */
	@SuppressWarnings("ThreadPriorityCheck")
	private static void pause(int spins) {
		if (spins % SPINS_BETWEEN_YIELDS == 0) {
			Thread.yield();
		}
		else {
			Thread.onSpinWait();
		}
	}

	private void wakeHelpers() {
		for (Thread helper : this.helpers) {
			LockSupport.unpark(helper);
		}
	}

	@Override
	public void close() {
		this.closed = true;
		wakeHelpers();
	}

	interface LoopBody {

		/**
		 * Does one item of the loop.
		 * @param worker which thread this is, from zero: an index into scratch space
		 */
		void run(int item, int worker);

	}

	private static final class SharedLoop {

		private final int items;

		private final int shares;

		private final LoopBody body;

		private final AtomicIntegerArray taken;

		private final AtomicInteger remaining;

		private volatile @Nullable Throwable failure;

		SharedLoop(int items, int shares, LoopBody body) {
			this.items = items;
			this.shares = shares;
			this.body = body;
			this.taken = new AtomicIntegerArray((shares + 1) * SPACING);
			this.remaining = new AtomicInteger(items);
		}

		void work(int worker) {
			int done = 0;
			for (int i = 0; i < this.shares; i++) {
				int share = (worker + i) % this.shares;
				int first = (int) ((long) this.items * share / this.shares);
				int size = (int) ((long) this.items * (share + 1) / this.shares) - first;
				int counter = (share + 1) * SPACING;
				while (this.taken.get(counter) < size) {
					int offset = this.taken.getAndIncrement(counter);
					if (offset < size) {
						run(first + offset, worker);
						done++;
					}
				}
			}
			if (done > 0) {
				this.remaining.addAndGet(-done);
			}
		}

		private void run(int item, int worker) {
			try {
				this.body.run(item, worker);
			}
			catch (Throwable ex) {
				this.failure = ex;
			}
		}

	}

}
