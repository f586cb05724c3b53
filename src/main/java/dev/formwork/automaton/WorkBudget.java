package dev.formwork.automaton;

import java.time.Duration;
import java.util.function.Supplier;

import dev.formwork.support.HeavyWorkQueue;
import dev.formwork.support.HeavyWorkQueue.Turn;
import dev.formwork.support.JobControl;
import org.jspecify.annotations.Nullable;

/**
 * Meters work in steps of roughly 20 ns. Steps, unlike a clock, give the same verdict on
 * an idle machine and on a busy one. Memory that may be kept is charged as well, at about
 * three bytes a step, so the one count bounds both.
 * <p>
 * Charges are estimates, and a hostile input looks for the one that is too low. So a
 * budget can have a limit on processor time behind it.
 */
public final class WorkBudget {

	/** What an entry of a hash table costs. */
	public static final int STEPS_PER_ENTRY = 16;

	private static final int STEPS_BETWEEN_CHECKS = 4096;

	/** Few real schemas take more, and a job that stays below holds little memory. */
	private static final long LIGHT_STEPS = 2_500_000;

	/** A job may take twice the time that its steps are worth. */
	private static final Duration MOST_TIME_PER_STEP = Duration.ofNanos(40);

	/** However small its budget, a job needs time to load and warm its code. */
	private static final Duration LEAST_TIME_LIMIT = Duration.ofSeconds(4);

	private static final ScopedValue<WorkBudget> CURRENT = ScopedValue.newInstance();

	private final long limit;

	private final @Nullable WorkBudget whole;

	private final @Nullable Duration timeLimit;

	/** Taken once the work turns out heavy. Null for work that never waits. */
	private final @Nullable Turn turn;

	/** Null for work that is no job. */
	private @Nullable JobControl control;

	private long spent;

	private long nextCheck;

	private boolean exhausted;

	/** Started at the first check, which most work never reaches. */
	private @Nullable ProcessorTimer timer;

	public WorkBudget(long limit) {
		this(limit, null, null, null);
	}

	private WorkBudget(long limit, @Nullable WorkBudget whole, @Nullable Duration timeLimit, @Nullable Turn turn) {
		this.limit = limit;
		this.whole = whole;
		this.timeLimit = timeLimit;
		this.turn = turn;
		this.nextCheck = (timeLimit == null) ? limit : Math.min(limit, STEPS_BETWEEN_CHECKS);
	}

	/** A budget that also ends after so much of its thread's processor time. */
	public static WorkBudget timed(long limit, Duration timeLimit) {
		return new WorkBudget(limit, null, timeLimit, null);
	}

	/**
	 * Runs work of which many may arrive at once. Once it turns out heavy, it waits for a
	 * turn in the {@link HeavyWorkQueue}; light work never waits. The work must not start
	 * another job, which could wait for the turn that this one holds.
	 * @throws ExhaustedException if it takes too much, or its {@link JobControl} stops it
	 */
	public static <T> T runJob(long limit, Supplier<T> work) {
		Duration worth = MOST_TIME_PER_STEP.multipliedBy(Math.min(limit, 1L << 50));
		Turn turn = HeavyWorkQueue.newTurn(HeavyWorkQueue.Lane.COSTLY_SCHEMA);
		WorkBudget budget = new WorkBudget(limit, null,
				(worth.compareTo(LEAST_TIME_LIMIT) > 0) ? worth : LEAST_TIME_LIMIT, turn);
		budget.control = JobControl.current();
		budget.requireNotStopped();
		try {
			return budget.run(work);
		}
		finally {
			turn.release();
		}
	}

	/** Runs work with this as its {@link #current()} budget. */
	public <T> T run(Supplier<T> work) {
		return ScopedValue.where(CURRENT, this).call(work::get);
	}

	/** The budget that the caller runs under, or else one without a limit. */
	public static WorkBudget current() {
		return CURRENT.isBound() ? CURRENT.get() : new WorkBudget(Long.MAX_VALUE);
	}

	/** Spends from the {@link #current()} budget, for code that is handed none. */
	public static void charge(long steps) {
		current().spend(steps);
	}

	/** A smaller budget, whose steps count here too. */
	WorkBudget part(long limit) {
		return new WorkBudget(limit, this, null, null);
	}

	public void spend(long steps) {
		if (whole != null) {
			// Work that this part refuses is never done.
			whole.spend(Math.clamp(limit - spent, 0, steps));
		}
		spent += steps;
		if (spent > nextCheck) {
			check();
		}
	}

	private void check() {
		exhausted = exhausted || spent > limit || isOutOfTime();
		if (exhausted) {
			throw new ExhaustedException();
		}
		if (turn != null && control != null && !turn.isHeld() && spent > LIGHT_STEPS) {
			control.take(turn);
			timer = null;
		}
		requireNotStopped();
		if (timer == null && timeLimit != null) {
			timer = new ProcessorTimer(timeLimit);
		}
		nextCheck = Math.min(limit, spent + STEPS_BETWEEN_CHECKS);
	}

	private boolean isOutOfTime() {
		boolean out = timer != null && timer.hasRunOut();
		if (out) {
			JobControl.current().noteTimeout();
		}
		return out;
	}

	private void requireNotStopped() {
		if (control != null && control.isStopped()) {
			exhausted = true;
			throw new ExhaustedException();
		}
	}

	public long spent() {
		return spent;
	}

	/** Whether a charge has been refused. All later ones are, too. */
	public boolean isExhausted() {
		return exhausted;
	}

	/** The whole job has cost too much, and must stop. */
	public static final class ExhaustedException extends RuntimeException {

		ExhaustedException() {
			super("the work budget is spent", null, false, false);
		}

	}

}
