package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.List;

/** An array so far: its length, and the tally of its rule's quotas. */
record ArrayProgress(ArrayRule rule, int count, int variant) implements Progress {

	@Override
	public boolean canClose() {
		return rule.canClose(count, variant);
	}

	@Override
	public long cost() {
		return rule.costFrom(count, variant);
	}

	List<Move> moves() {
		ValueRule[] items = rule.itemsAt(count);
		List<Move> moves = new ArrayList<>(items.length);
		for (int counted = 0; counted < items.length && count < rule.shape.max(); counted++) {
			int tally = rule.tallyAfter(variant, count, counted);
			if (tally >= 0 && items[counted].isSatisfiable() && rule.costFrom(count + 1, tally) < Cost.NEVER) {
				moves.add(new Move(items[counted], new ArrayProgress(rule, count + 1, tally)));
			}
		}
		return moves;
	}

}
