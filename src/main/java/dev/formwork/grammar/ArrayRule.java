package dev.formwork.grammar;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.ArrayShape;
import dev.formwork.schema.ArrayShape.Quota;

/**
 * One alternative for an array.
 * <p>
 * A {@link Quota} asks that a number of items match a subschema, as {@code contains}
 * does. The matcher keeps a count for each quota, and packs the counts into one number in
 * mixed radix. Under {@code contains: {type: integer}} an item is followed in two ways at
 * once: as an integer, which counts, and as any item, which does not. In general there is
 * one way for each subset of the quotas.
 * <p>
 * Without quotas, the cost of finishing the array is a sum. With them, it comes from
 * dynamic programming over the length and the counts.
 */
final class ArrayRule implements ContainerRule {

	final ArrayShape shape;

	final List<Quota> quotas;

	/**
	 * The rule for an item: by its position, where the last entry serves all later
	 * positions, and then by the bit mask of the quotas that it counts towards.
	 */
	final ValueRule[][] items;

	/** The compiler clears this if it relaxes uniqueness. */
	boolean unique;

	/** The compiler sets this if there are too few different items. */
	boolean impossible;

	private final int separator;

	private final WorkBudget budget;

	/**
	 * From this length on, the cost depends only on the counts and on the room that
	 * {@code maxItems} leaves.
	 */
	private final int uniformFrom;

	/** The cost of finishing, by length and counts. Empty if there are no quotas. */
	private final long[][] costs;

	private long cost = Cost.NEVER;

	ArrayRule(ArrayShape shape, List<Quota> quotas, ValueRule[][] items, int separator, WorkBudget budget) {
		this.shape = shape;
		this.quotas = quotas;
		this.items = items;
		this.separator = separator;
		this.budget = budget;
		this.unique = shape.unique() != null && shape.hasDuplicates() == null && shape.max() > 1;
		this.uniformFrom = Math.max(items.length - 1, shape.min());
		this.costs = new long[quotas.isEmpty() ? 0
				: (int) longestNeeded(shape, quotas) + 1][(int) countCombinations(quotas)];
	}

	/** An upper bound on the number of items in the shortest array. */
	static long longestNeeded(ArrayShape shape, List<Quota> quotas) {
		return Math.min(shape.max(),
				Math.max(positions(shape, quotas), shape.min()) + quotas.stream().mapToLong(Quota::min).sum());
	}

	/** How many leading positions have a rule of their own. */
	static int positions(ArrayShape shape, List<Quota> quotas) {
		int positions = shape.prefix().size();
		for (Quota quota : quotas) {
			positions = Math.max(positions, quota.from());
		}
		return positions;
	}

	/** How many values the packed counts can take. */
	static long countCombinations(List<Quota> quotas) {
		long combinations = 1;
		for (Quota quota : quotas) {
			combinations = Cost.times(combinations, ceiling(quota) + 1);
		}
		return combinations;
	}

	static boolean hasMaximum(Quota quota) {
		return quota.max() < Integer.MAX_VALUE;
	}

	private static int ceiling(Quota quota) {
		return hasMaximum(quota) ? quota.max() : quota.min();
	}

	ValueRule[] itemsAt(int index) {
		return items[Math.min(index, items.length - 1)];
	}

	/**
	 * The counts after an item that counts towards the quotas in {@code counted}, or -1
	 * if it cannot count towards one of them.
	 */
	int matchCountsAfter(int matchCounts, int index, int counted) {
		int after = matchCounts;
		int weight = 1;
		for (int i = 0; i < quotas.size(); i++) {
			Quota quota = quotas.get(i);
			if ((counted & (1 << i)) != 0) {
				if (index < quota.from() || matchCounts / weight % (ceiling(quota) + 1) == ceiling(quota)) {
					return -1;
				}
				after += weight;
			}
			weight *= ceiling(quota) + 1;
		}
		return after;
	}

	boolean canClose(int length, int matchCounts) {
		int rest = matchCounts;
		for (Quota quota : quotas) {
			if (rest % (ceiling(quota) + 1) < quota.min()) {
				return false;
			}
			rest /= ceiling(quota) + 1;
		}
		return length >= shape.min();
	}

	long costFrom(int length, int matchCounts) {
		if (!quotas.isEmpty()) {
			int longestNeeded = costs.length - 1;
			return costs[(length <= uniformFrom) ? length
					: Math.max(uniformFrom, longestNeeded - (shape.max() - length))][matchCounts];
		}
		long total = 1;
		int index = length;
		for (; index < Math.min(shape.min(), items.length - 1); index++) {
			total = Cost.sum(total, items[index][0].cost + separator);
		}
		return Cost.sum(total, Cost.times(itemsAt(index)[0].cost + separator, shape.min() - index));
	}

	@Override
	public long updateCost() {
		budget.spend(items.length + (long) costs.length * countCombinations(quotas) * items[0].length);
		for (int length = costs.length - 1; length >= 0; length--) {
			for (int matchCounts = 0; matchCounts < costs[length].length; matchCounts++) {
				long least = canClose(length, matchCounts) ? 1 : Cost.NEVER;
				for (int counted = 0; counted < items[0].length && length + 1 < costs.length; counted++) {
					int after = matchCountsAfter(matchCounts, length, counted);
					least = (after < 0) ? least : Math.min(least,
							Cost.sum(itemsAt(length)[counted].cost + separator, costs[length + 1][after]));
				}
				costs[length][matchCounts] = least;
			}
		}
		cost = (impossible || shape.min() > shape.max()) ? Cost.NEVER
				: Cost.sum(costFrom(0, 0), canClose(0, 0) ? 1 : 1 - separator);
		return cost;
	}

	@Override
	public long cost() {
		return cost;
	}

	@Override
	public boolean readsMembersInSeveralWays() {
		return !quotas.isEmpty();
	}

	@Override
	public ContainerProgress start() {
		return new ArrayProgress(this, 0, 0);
	}

	@Override
	public Stream<ValueRule> members() {
		return Arrays.stream(items).flatMap(Arrays::stream);
	}

	@Override
	public Stream<ValueRule> neededMembers() {
		return quotas.isEmpty() ? members().limit(shape.min()) : members();
	}

	@Override
	public ArrayRule withMembers(UnaryOperator<ValueRule> replacement, WorkBudget budget) {
		budget.spend(3L * costs.length * countCombinations(quotas));
		ValueRule[][] replaced = Arrays.stream(items)
			.map((rules) -> Arrays.stream(rules).map(replacement).toArray(ValueRule[]::new))
			.toArray(ValueRule[][]::new);
		ArrayRule copy = new ArrayRule(shape, quotas, replaced, separator, budget);
		copy.unique = unique;
		copy.impossible = impossible;
		return copy;
	}

}
