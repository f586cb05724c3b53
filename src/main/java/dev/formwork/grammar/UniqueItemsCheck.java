package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.ArrayShape.Quota;
import dev.formwork.schema.Origin;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * Makes sure that {@code uniqueItems} cannot lead to a dead end.
 * <p>
 * The matcher offers an optional item only if an unused value is left for it. A required
 * item needs more: a proof that no choice of the earlier items can use up its values.
 * With {@code minItems: 3}, strings always suffice, and booleans never do, so that array
 * is impossible. Where counting values proves neither, the keyword is relaxed.
 */
final class UniqueItemsCheck {

	/** Counting writes each value out, which takes quadratic time. */
	private static final int MAX_COUNTED = 200;

	private static final int UNKNOWN = -1;

	private UniqueItemsCheck() {
	}

	/**
	 * Checks the arrays until one turns out impossible, and returns whether one did. The
	 * caller must then compute the costs again.
	 */
	static boolean findImpossibleArray(List<ValueRule> rules, BiConsumer<Origin, String> relax, WorkBudget budget) {
		List<ArrayRule> demanding = new ArrayList<>();
		for (ValueRule rule : rules) {
			for (ContainerRule container : rule.arrays) {
				if (container instanceof ArrayRule array && array.cost() < Cost.NEVER) {
					Origin repeating = array.shape.repeating();
					if (repeating != null && array.shape.hasDuplicates() == null) {
						relax.accept(repeating, "an array would have to repeat an item");
					}
					if (array.unique && (array.shape.min() > 1 || !array.quotas.isEmpty())) {
						demanding.add(array);
					}
				}
			}
		}
		// Inner arrays first, since counting the items of the outer ones writes them.
		demanding.sort(Comparator.comparingLong(ArrayRule::cost));
		for (ArrayRule array : demanding) {
			boolean proved = hasEnoughValues(array, budget);
			if (array.impossible) {
				return true;
			}
			if (!proved) {
				array.unique = false;
				relax.accept(requireLive(array.shape.unique()),
						"earlier items might use up the values that a required one needs");
			}
		}
		return false;
	}

	private static boolean hasEnoughValues(ArrayRule array, WorkBudget budget) {
		int min = array.shape.min();
		List<Quota> quotas = array.quotas;
		// A quota of one match is safe: until an item has matched, no matching value is
		// used up.
		boolean oneMatchAtMost = quotas.isEmpty()
				|| (quotas.size() == 1 && quotas.getFirst().min() <= 1 && !ArrayRule.hasMaximum(quotas.getFirst()));
		if (array.items.length == 1 && oneMatchAtMost) {
			int values = countValues(array.items[0][0], min, budget);
			array.impossible = values != UNKNOWN && values < min;
			return values == min;
		}
		int longest = quotas.isEmpty() ? min : array.shape.max();
		for (int index = 0; index < Math.min(longest, array.items.length); index++) {
			int needed = (index == array.items.length - 1) ? longest : index + 1;
			for (ValueRule item : array.items[index]) {
				if (item.isSatisfiable() && countValues(item, needed, budget) != needed) {
					return false;
				}
			}
		}
		return true;
	}

	/** How many values a rule has, counting no further than {@code enough}. */
	private static int countValues(ValueRule rule, int enough, WorkBudget budget) {
		if (Arrays.stream(rule.numbers).anyMatch(NumberRule::isInexhaustible)
				|| Arrays.stream(rule.strings).anyMatch((string) -> string.surelyHas(enough))) {
			return enough;
		}
		ValueSet found = ValueSet.EMPTY;
		for (int count = 0; count < enough; count++) {
			budget.spend(Cost.times(20 * rule.cost, count + 1));
			ValueConstraint another = new ValueConstraint(rule, found);
			if (!another.isSatisfiable()) {
				return count;
			}
			if (count == MAX_COUNTED) {
				return UNKNOWN;
			}
			try {
				found = found.with(EndingWriter.shortestValue(another));
			}
			catch (IllegalStateException deadEndInAnArrayNotYetChecked) {
				return UNKNOWN;
			}
		}
		return enough;
	}

}
