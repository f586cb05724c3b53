package dev.formwork.automaton;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * The lengths of the strings that each state accepts, for {@code minLength}. The start
 * state of {@code ^(ab)*$} accepts the even lengths, so the shortest from 5 up is 6.
 * <p>
 * Row k holds the states that accept some string of exactly k characters. Each row
 * follows from the one before, so the rows are eventually periodic, and a finite table
 * answers for any length. The table is stored by state, so that a state's next length is
 * its next set bit.
 */
final class AcceptedLengths {

	private static final long MAX_STEPS = 50_000_000;

	/**
	 * A step here takes a tenth of the time of a {@link WorkBudget}'s. It is charged
	 * double, because the table stays in memory.
	 */
	private static final int STEPS_PER_BUDGET_STEP = 5;

	/** What an attempt that fails has cost. */
	static final long MAX_COST = MAX_STEPS / STEPS_PER_BUDGET_STEP;

	private final BitSet[] byState;

	private final int rowCount;

	private final int cycleStart;

	private long steps;

	AcceptedLengths(Predecessors predecessors, boolean[] accepting) {
		byState = new BitSet[accepting.length];
		Arrays.setAll(byState, (_) -> new BitSet());
		BitSet row = new BitSet();
		for (int state = 0; state < accepting.length; state++) {
			row.set(state, accepting[state]);
		}
		Map<BitSet, Integer> seen = new HashMap<>();
		while (seen.putIfAbsent(row, seen.size()) == null) {
			BitSet next = new BitSet();
			for (int state = row.nextSetBit(0); state >= 0; state = row.nextSetBit(state + 1)) {
				byState[state].set(seen.size() - 1);
				for (int i = predecessors.from(state); i < predecessors.to(state); i++) {
					next.set(predecessors.source(i));
					steps++;
				}
			}
			steps += 500 + accepting.length / 2;
			if (steps > MAX_STEPS) {
				throw new BeyondReachException("the lengths that the pattern allows are too irregular");
			}
			row = next;
		}
		this.rowCount = seen.size();
		this.cycleStart = seen.getOrDefault(row, 0);
	}

	int shortest(int state, int atLeast) {
		int period = rowCount - cycleStart;
		int row = (atLeast < cycleStart) ? atLeast : cycleStart + (atLeast - cycleStart) % period;
		int later = byState[state].nextSetBit(row);
		if (later < 0) {
			int inNextCycle = byState[state].nextSetBit(cycleStart);
			if (inNextCycle < 0) {
				return Dfa.NEVER;
			}
			later = inNextCycle + period;
		}
		return (int) Math.min((long) atLeast + later - row, Dfa.NEVER);
	}

	/** What the table cost to build, in steps of a {@link WorkBudget}. */
	long cost() {
		return steps / STEPS_PER_BUDGET_STEP;
	}

}
