package dev.formwork.automaton;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The lengths of the strings that each state accepts. Row k holds the states that accept
 * one of exactly k characters. Each row follows from the one before, so the rows come to
 * repeat, and a finite table answers for any length.
 */
final class AcceptedLengths {

	private static final long MAX_STEPS = 50_000_000;

	private final List<BitSet> rows = new ArrayList<>();

	private final int cycleStart;

	private long steps;

	AcceptedLengths(Predecessors predecessors, boolean[] accepting) {
		BitSet row = new BitSet();
		for (int state = 0; state < accepting.length; state++) {
			row.set(state, accepting[state]);
		}
		Map<BitSet, Integer> seen = new HashMap<>();
		while (seen.putIfAbsent(row, rows.size()) == null) {
			rows.add(row);
			BitSet next = new BitSet();
			for (int state = row.nextSetBit(0); state >= 0; state = row.nextSetBit(state + 1)) {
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
		this.cycleStart = seen.getOrDefault(row, 0);
	}

	int shortest(int state, int atLeast) {
		int period = rows.size() - cycleStart;
		long end = Math.min((long) Math.max(atLeast, cycleStart) + period, Dfa.NEVER);
		for (int length = atLeast; length < end; length++) {
			if (rows.get((length < cycleStart) ? length : cycleStart + (length - cycleStart) % period).get(state)) {
				return length;
			}
		}
		return Dfa.NEVER;
	}

	/** What the table cost to build, in steps of a {@link WorkBudget}. */
	long cost() {
		return steps / 10;
	}

}
