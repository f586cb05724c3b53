package dev.formwork.automaton;

/**
 * Meters work in steps of roughly 20 ns. Steps, unlike a clock, give the same verdict on
 * an idle machine and on a busy one.
 */
public final class WorkBudget {

	private final long limit;

	private long spent;

	public WorkBudget(long limit) {
		this.limit = limit;
	}

	public void spend(long steps) {
		spent += steps;
		if (spent > limit) {
			throw new ExhaustedException();
		}
	}

	public long spent() {
		return spent;
	}

	/** The whole job has cost too much, and must stop. */
	public static final class ExhaustedException extends RuntimeException {

		ExhaustedException() {
			super("the work budget is spent", null, false, false);
		}

	}

}
