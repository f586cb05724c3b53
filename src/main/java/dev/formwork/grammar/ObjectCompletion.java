package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

import dev.formwork.automaton.WorkBudget;

/** Finds the cost of the cheapest members that finish an object, if any do. */
final class ObjectCompletion {

	private ObjectCompletion() {
	}

	static long cost(ObjectProgress progress) {
		return cost(progress, true);
	}

	static boolean exists(ObjectProgress progress) {
		return cost(progress, false) < Cost.NEVER;
	}

	/**
	 * @param exact false if all that matters is whether the cost is finite
	 */
	private static long cost(ObjectProgress progress, boolean exact) {
		ObjectRule rule = progress.rule();
		BitSet missing = progress.missing();
		int certain = progress.count() + missing.cardinality();
		WorkBudget.charge((certain - progress.count()) / 4);
		int room = rule.shape.max() - certain;
		int shortfall = Math.max(0, rule.shape.min() - certain);
		if (room < shortfall) {
			return Cost.NEVER;
		}
		long total = 1;
		for (int key = missing.nextSetBit(0); key >= 0; key = missing.nextSetBit(key + 1)) {
			if (progress.supplyOf(key) == 0) {
				return Cost.NEVER;
			}
			total = Cost.sum(total, rule.cheapestMember(key));
		}
		if (progress.owed() == 0) {
			return (shortfall == 0 || (!exact && hasOptional(progress, shortfall))) ? total
					: Cost.sum(total, cheapestOptional(progress, shortfall));
		}
		if (!exact && shortfall == 0 && room >= Integer.bitCount(progress.owed()) && greedySuffices(progress)) {
			return total;
		}
		return Cost.sum(total, withBreaches(progress, shortfall, room));
	}

	/**
	 * Whether every breach is committed if each key in turn commits as many as it can.
	 */
	private static boolean greedySuffices(ObjectProgress progress) {
		ObjectRule rule = progress.rule();
		int owed = progress.owed();
		WorkBudget.charge(rule.keys.length);
		for (int key = rule.usable.nextSetBit(0); key >= 0 && owed != 0; key = rule.usable.nextSetBit(key + 1)) {
			int most = 1;
			for (int copies = progress.supplyOf(key); copies > 0 && most != 0; copies--) {
				most = 0;
				for (ObjectRule.Value value : rule.keys[key].values()) {
					boolean more = Integer.bitCount(value.breaches() & owed) > Integer.bitCount(most);
					most = (more && value.rule().isSatisfiable()) ? value.breaches() & owed : most;
				}
				owed &= ~most;
			}
		}
		return owed == 0;
	}

	private static boolean hasOptional(ObjectProgress progress, int wanted) {
		BitSet usable = progress.rule().usable;
		long supply = 0;
		for (int key = usable.nextSetBit(0); key >= 0 && supply < wanted; key = usable.nextSetBit(key + 1)) {
			supply += progress.missing().get(key) ? 0 : progress.supplyOf(key);
		}
		return supply >= wanted;
	}

	private static long cheapestOptional(ObjectProgress progress, int wanted) {
		ObjectRule rule = progress.rule();
		WorkBudget.charge(4L * rule.keys.length);
		List<Integer> keys = new ArrayList<>();
		rule.usable.stream().filter((key) -> !progress.missing().get(key)).forEach(keys::add);
		keys.sort(Comparator.comparingLong(rule::cheapestMember));
		long total = 0;
		int left = wanted;
		for (int i = 0; i < keys.size() && left > 0; i++) {
			int taken = Math.min(left, progress.supplyOf(keys.get(i)));
			total = Cost.sum(total, Cost.times(rule.cheapestMember(keys.get(i)), taken));
			left -= taken;
		}
		return (left > 0) ? Cost.NEVER : total;
	}

	/**
	 * What the breaches and the shortfall add to the cheapest missing members: a knapsack
	 * over the keys. The table holds the least cost by the number of optional members
	 * taken and by the breaches still owed.
	 */
	private static long withBreaches(ObjectProgress progress, int shortfall, int room) {
		ObjectRule rule = progress.rule();
		int owed = Integer.bitCount(progress.owed());
		int useful = Math.max(shortfall, owed);
		boolean tight = room < useful + shortfall;
		int most = tight ? Math.min(room, useful) : shortfall;
		long[] table = new long[(most + 1) << owed];
		Arrays.fill(table, Cost.NEVER);
		table[(1 << owed) - 1] = 0;
		long[] before = new long[table.length];
		for (int key = rule.usable.nextSetBit(0); key >= 0; key = rule.usable.nextSetBit(key + 1)) {
			boolean required = progress.missing().get(key);
			for (int copy = 0; copy < Math.min(progress.supplyOf(key), useful); copy++) {
				WorkBudget.charge(1 + (long) table.length * rule.keys[key].values().size() / 16);
				System.arraycopy(table, 0, before, 0, table.length);
				for (ObjectRule.Value value : rule.keys[key].values()) {
					int committed = Integer.compress(value.breaches(), progress.owed());
					if (!value.rule().isSatisfiable() || (committed == 0 && (required || shortfall == 0))) {
						continue;
					}
					long added = rule.memberCost(key, value) - (required ? rule.cheapestMember(key) : 0);
					for (int cell = 0; cell < ((required || !tight) ? most + 1 : most) << owed; cell++) {
						if (before[cell] < Cost.NEVER) {
							int taken = Math.min(most, (cell >> owed) + (required ? 0 : 1));
							int target = taken << owed | (cell & ((1 << owed) - 1) & ~committed);
							table[target] = Math.min(table[target], Cost.sum(before[cell], added));
						}
					}
				}
			}
		}
		long least = Cost.NEVER;
		for (int taken = shortfall; taken <= most; taken++) {
			least = Math.min(least, table[taken << owed]);
		}
		return least;
	}

}
