package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/** Finds the cost of the cheapest members that finish an object, if any do. */
final class ObjectCompletion {

	private ObjectCompletion() {
	}

	static long cost(ObjectProgress progress) {
		ObjectRule rule = progress.rule();
		BitSet missing = progress.missing();
		int certain = progress.count() + missing.cardinality();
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
		if (progress.variant() != 0) {
			return Cost.sum(1, withBreaches(progress, shortfall, room));
		}
		return (shortfall == 0) ? total : Cost.sum(total, cheapestOptional(progress, shortfall));
	}

	private static long cheapestOptional(ObjectProgress progress, int wanted) {
		ObjectRule rule = progress.rule();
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
	 * A knapsack over the keys. The table holds the least cost by the number of optional
	 * members taken and by the breaches still owed.
	 */
	private static long withBreaches(ObjectProgress progress, int shortfall, int room) {
		ObjectRule rule = progress.rule();
		int owed = progress.variant();
		int useful = Math.max(shortfall, Integer.bitCount(owed));
		boolean tight = room < useful + shortfall;
		int most = tight ? Math.min(room, useful) : shortfall;
		long[][] table = emptyTable(most, owed);
		table[0][table[0].length - 1] = 0;
		for (int key = rule.usable.nextSetBit(0); key >= 0; key = rule.usable.nextSetBit(key + 1)) {
			boolean required = progress.missing().get(key);
			for (int copy = 0; copy < Math.min(progress.supplyOf(key), useful); copy++) {
				long[][] next = required ? emptyTable(most, owed) : Arrays.stream(table).map(long[]::clone).toArray(long[][]::new);
				for (int taken = 0; taken <= ((required || !tight) ? most : most - 1); taken++) {
					addMember(progress, key, table[taken], next[required ? taken : Math.min(taken + 1, most)]);
				}
				table = next;
			}
		}
		long least = Cost.NEVER;
		for (int taken = shortfall; taken <= most; taken++) {
			least = Math.min(least, table[taken][0]);
		}
		return least;
	}

	private static void addMember(ObjectProgress progress, int key, long[] before, long[] after) {
		for (ObjectRule.Value value : progress.rule().keys[key].values()) {
			long member = progress.rule().memberCost(key, value);
			int committed = Integer.compress(value.breaches(), progress.variant());
			for (int owed = 0; owed < before.length && member < Cost.NEVER; owed++) {
				after[owed & ~committed] = Math.min(after[owed & ~committed], Cost.sum(before[owed], member));
			}
		}
	}

	private static long[][] emptyTable(int most, int owed) {
		long[][] table = new long[most + 1][1 << Integer.bitCount(owed)];
		for (long[] row : table) {
			Arrays.fill(row, Cost.NEVER);
		}
		return table;
	}

}
