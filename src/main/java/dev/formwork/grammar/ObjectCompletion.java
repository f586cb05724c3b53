package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

import dev.formwork.automaton.WorkBudget;

/**
 * Finds the cost of the cheapest members that finish an object, if any do.
 * <p>
 * Usually that is the sum over the missing keys. {@code minProperties} may add the
 * cheapest optional keys. Pending breaches make it a weighted set cover, since one member
 * can satisfy several of them, and that is solved by dynamic programming over their
 * subsets.
 */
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
			if (progress.keysLeft(key) == 0) {
				return Cost.NEVER;
			}
			total = Cost.sum(total, rule.cheapestMember(key));
		}
		if (progress.pendingBreaches() == 0) {
			return (shortfall == 0 || (!exact && hasOptional(progress, shortfall))) ? total
					: Cost.sum(total, cheapestOptional(progress, shortfall));
		}
		if (!exact && shortfall == 0 && room >= Integer.bitCount(progress.pendingBreaches())
				&& greedySuffices(progress)) {
			return total;
		}
		return Cost.sum(total, withBreaches(progress, shortfall, room));
	}

	/**
	 * Whether all breaches are satisfied if each key in turn satisfies as many as it can.
	 */
	private static boolean greedySuffices(ObjectProgress progress) {
		ObjectRule rule = progress.rule();
		int pendingBreaches = progress.pendingBreaches();
		WorkBudget.charge(rule.keys.length);
		for (int key = rule.usable.nextSetBit(0); key >= 0
				&& pendingBreaches != 0; key = rule.usable.nextSetBit(key + 1)) {
			int most = 1;
			for (int copies = progress.keysLeft(key); copies > 0 && most != 0; copies--) {
				most = 0;
				for (ObjectRule.ValueOption value : rule.keys[key].values()) {
					boolean more = Integer.bitCount(value.breaches() & pendingBreaches) > Integer.bitCount(most);
					most = (more && value.rule().isSatisfiable()) ? value.breaches() & pendingBreaches : most;
				}
				pendingBreaches &= ~most;
			}
		}
		return pendingBreaches == 0;
	}

	private static boolean hasOptional(ObjectProgress progress, int wanted) {
		BitSet usable = progress.rule().usable;
		long available = 0;
		for (int key = usable.nextSetBit(0); key >= 0 && available < wanted; key = usable.nextSetBit(key + 1)) {
			available += progress.missing().get(key) ? 0 : progress.keysLeft(key);
		}
		return available >= wanted;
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
			int taken = Math.min(left, progress.keysLeft(keys.get(i)));
			total = Cost.sum(total, Cost.times(rule.cheapestMember(keys.get(i)), taken));
			left -= taken;
		}
		return (left > 0) ? Cost.NEVER : total;
	}

	/**
	 * What the pending breaches add to the cost of the missing members. Keys are taken up
	 * one at a time, as in a knapsack. The table holds the least cost by the number of
	 * optional members taken and by the breaches that are still pending.
	 * @param shortfall how many optional members {@code minProperties} needs
	 * @param room how many optional members {@code maxProperties} allows
	 */
	private static long withBreaches(ObjectProgress progress, int shortfall, int room) {
		ObjectRule rule = progress.rule();
		int pendingBreaches = Integer.bitCount(progress.pendingBreaches());
		int useful = Math.max(shortfall, pendingBreaches);
		boolean tight = room < useful + shortfall;
		int most = tight ? Math.min(room, useful) : shortfall;
		long[] table = new long[(most + 1) << pendingBreaches];
		Arrays.fill(table, Cost.NEVER);
		table[(1 << pendingBreaches) - 1] = 0;
		long[] before = new long[table.length];
		for (int key = rule.usable.nextSetBit(0); key >= 0; key = rule.usable.nextSetBit(key + 1)) {
			boolean required = progress.missing().get(key);
			for (int copy = 0; copy < Math.min(progress.keysLeft(key), useful); copy++) {
				WorkBudget.charge(1 + (long) table.length * rule.keys[key].values().size() / 16);
				System.arraycopy(table, 0, before, 0, table.length);
				for (ObjectRule.ValueOption value : rule.keys[key].values()) {
					int breached = Integer.compress(value.breaches(), progress.pendingBreaches());
					if (!value.rule().isSatisfiable() || (breached == 0 && (required || shortfall == 0))) {
						continue;
					}
					long added = rule.memberCost(key, value) - (required ? rule.cheapestMember(key) : 0);
					for (int cell = 0; cell < ((required || !tight) ? most + 1 : most) << pendingBreaches; cell++) {
						if (before[cell] < Cost.NEVER) {
							int taken = Math.min(most, (cell >> pendingBreaches) + (required ? 0 : 1));
							int target = taken << pendingBreaches | (cell & ((1 << pendingBreaches) - 1) & ~breached);
							table[target] = Math.min(table[target], Cost.sum(before[cell], added));
						}
					}
				}
			}
		}
		long least = Cost.NEVER;
		for (int taken = shortfall; taken <= most; taken++) {
			least = Math.min(least, table[taken << pendingBreaches]);
		}
		return least;
	}

}
