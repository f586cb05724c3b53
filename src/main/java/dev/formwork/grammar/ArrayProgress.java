package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.List;

/**
 * How far an array has come under one rule.
 *
 * @param matchCounts for each quota, the items that have counted towards it, packed as
 * {@link ArrayRule} describes
 */
record ArrayProgress(ArrayRule rule, int count, int matchCounts) implements ContainerProgress {

	@Override
	public boolean canClose() {
		return rule.canClose(count, matchCounts);
	}

	@Override
	public boolean covers(ContainerProgress other) {
		return equals(other);
	}

	@Override
	public long cost() {
		return rule.costFrom(count, matchCounts);
	}

	List<Move> moves() {
		ValueRule[] items = rule.itemsAt(count);
		List<Move> moves = new ArrayList<>(items.length);
		for (int counted = 0; counted < items.length && count < rule.shape.max(); counted++) {
			int after = rule.matchCountsAfter(matchCounts, count, counted);
			if (after >= 0 && items[counted].isSatisfiable() && rule.costFrom(count + 1, after) < Cost.NEVER) {
				moves.add(new Move(items[counted], new ArrayProgress(rule, count + 1, after)));
			}
		}
		return moves;
	}

}
