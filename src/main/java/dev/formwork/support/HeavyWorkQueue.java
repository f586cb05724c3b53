package dev.formwork.support;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Limits how much heavy work runs at once in the process. Such work takes a {@link Turn}
 * in its {@link Lane}, first come first served. Light work takes none, and never waits.
 * <p>
 * The lanes have separate limits, so that many costly schemas delay no long prompt. That
 * also rules out a deadlock, as long as turns are taken in the order of the lanes, and
 * one at most in each. A schema check with a large body, for example, keeps its turn in
 * the first lane while its validator waits in the second. Work in the second lane waits
 * for no turn, so it always ends.
 */
@Internal
public final class HeavyWorkQueue {

	private static final int CORES = Runtime.getRuntime().availableProcessors();

	/**
	 * Twice what a job with the default work budget can keep, so that half of the heap is
	 * left for everything else.
	 */
	private static final long HEAP_PER_SCHEMA_JOB = 600L << 20;

	private HeavyWorkQueue() {
	}

	/** A turn that is not taken yet. */
	public static Turn newTurn(Lane lane) {
		return new Turn(lane.turns);
	}

	@SuppressWarnings("ImmutableEnumChecker")
	public enum Lane {

		/**
		 * Parsing and tokenizing a large body. This runs on virtual threads, which are
		 * not pre-empted, so on all cores at once it would stall every stream and probe.
		 */
		LARGE_BODY(Math.max(1, CORES / 2)),

		/** Repairing, compiling or validating that has proved costly. */
		COSTLY_SCHEMA(Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_PER_SCHEMA_JOB, 1, CORES));

		private final int width;

		private final Semaphore turns;

		Lane(int width) {
			this.width = width;
			this.turns = new Semaphore(width, true);
		}

		/** How many turns can be held at once. */
		public int width() {
			return this.width;
		}

	}

	/**
	 * One job's right to run. One thread takes it, and any thread may release it. It can
	 * be taken again after that.
	 */
	public static final class Turn {

		private final Semaphore turns;

		private final AtomicBoolean held = new AtomicBoolean();

		private Turn(Semaphore turns) {
			this.turns = turns;
		}

		/** Waits until the lane has room, unless the turn is held already. */
		public void take() {
			if (!isHeld()) {
				this.turns.acquireUninterruptibly();
				this.held.set(true);
			}
		}

		void takeInterruptibly() throws InterruptedException {
			if (!isHeld()) {
				this.turns.acquire();
				this.held.set(true);
			}
		}

		public boolean isHeld() {
			return this.held.get();
		}

		/** Does nothing unless the turn is held. */
		public void release() {
			if (this.held.getAndSet(false)) {
				this.turns.release();
			}
		}

	}

}
