package dev.formwork.grammar;

import java.util.List;
import java.util.function.BiConsumer;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.Origin;

/**
 * Finds each rule's cost, the length of its shortest value. Every cost starts at
 * {@link Cost#NEVER}, and is lowered from the members' costs until none changes, as in
 * the Bellman-Ford algorithm. This is also the textbook test for which symbols of a
 * grammar are productive. A rule that stays at NEVER has no value, like an object that
 * requires a member of its own schema. The matcher never enters such a rule, which is why
 * it has no dead ends.
 */
final class RuleCosts {

	private RuleCosts() {
	}

	/**
	 * @param rules members before their containers, so that one pass does unless there is
	 * recursion. A member that is not listed keeps its cost.
	 * @param relax hears of each keyword that has to be relaxed, with the reason
	 */
	static void settle(List<ValueRule> rules, BiConsumer<Origin, String> relax, WorkBudget budget) {
		do {
			findCosts(rules, budget);
		}
		while (reopenObjects(rules) || UniqueItemsCheck.findImpossibleArray(rules, relax, budget));
	}

	private static void findCosts(List<ValueRule> rules, WorkBudget budget) {
		rules.forEach((rule) -> rule.cost = Cost.NEVER);
		for (boolean fell = true; fell;) {
			fell = false;
			budget.spend(2L * rules.size());
			for (ValueRule rule : rules) {
				fell |= rule.updateCost();
			}
		}
	}

	/**
	 * Allows undeclared keys again in each object that cannot be finished without them.
	 * Returns whether there was one.
	 */
	private static boolean reopenObjects(List<ValueRule> rules) {
		boolean reopened = false;
		for (ValueRule rule : rules) {
			for (ContainerRule container : rule.objects) {
				if (container instanceof ObjectRule object && object.closed && object.needsOptionalKeys()
						&& object.cost() == Cost.NEVER) {
					object.closed = false;
					reopened = true;
				}
			}
		}
		return reopened;
	}

	/** Whether one of the rule's alternatives has only values too long for an ending. */
	static boolean isTooLong(ValueRule rule) {
		long longest = 0;
		for (StringRule string : rule.strings) {
			longest = Math.max(longest, (string.cost() < Cost.NEVER) ? string.cost() : 0);
		}
		for (ContainerRule[] containers : List.of(rule.arrays, rule.objects)) {
			for (ContainerRule container : containers) {
				longest = Math.max(longest, (container.cost() < Cost.NEVER) ? container.cost() : 0);
			}
		}
		return longest > EndingWriter.MAX_VALUE_BYTES;
	}

}
