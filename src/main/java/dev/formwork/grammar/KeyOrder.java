package dev.formwork.grammar;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.Node;
import dev.formwork.schema.Nodes;
import dev.formwork.schema.ObjectShape;
import dev.formwork.schema.UnconditionalKeys;

/**
 * Works out the order of keys for each object alternative of one value.
 * <p>
 * A condition splits one declared object into several alternatives. They must agree on
 * the flexible order, or an early key would decide the condition by accident.
 * <p>
 * Suppose that {@code state} is declared before {@code country}, and required if the
 * country is "US". If it had to come first in that alternative, a model that began with
 * {@code country} could not write "US". So a key that is declared outside the branches
 * comes before those of the branches, and counts as required only if every alternative
 * requires it.
 */
final class KeyOrder {

	private final Set<String> unconditional;

	private final Set<String> alwaysRequired;

	KeyOrder(Node value, Nodes nodes, List<ObjectShape> alternatives) {
		this.unconditional = (alternatives.size() > 1) ? UnconditionalKeys.of(value, nodes) : Set.of();
		this.alwaysRequired = new HashSet<>(alternatives.isEmpty() ? Set.of() : alternatives.getFirst().required());
		for (ObjectShape alternative : alternatives) {
			WorkBudget.charge(1 + alwaysRequired.size());
			alwaysRequired.retainAll(alternative.required());
		}
	}

	/**
	 * The numbers of all names: those of {@code properties} as declared, then the others
	 * as first mentioned.
	 */
	static int[] ofAll(ObjectShape shape, WordTrie names) {
		return ordered(List.of(shape.declared(), shape.members().named().keySet()), names, (_) -> true);
	}

	/** The numbers of the names that keep their order under the flexible key order. */
	int[] ofRequired(ObjectShape shape, WordTrie names) {
		return ordered(List.of(unconditional, shape.declared(), shape.members().named().keySet()), names,
				(name) -> alwaysRequired.contains(name) || (shape.required().contains(name)
						&& shape.declared().contains(name) && !unconditional.contains(name)));
	}

	private static int[] ordered(List<Set<String>> groups, WordTrie names, Predicate<String> included) {
		int[] order = new int[names.to];
		int size = 0;
		BitSet placed = new BitSet();
		for (Set<String> group : groups) {
			for (String name : (size < order.length) ? group : Set.<String>of()) {
				int key = included.test(name) ? names.indexOf(name) : -1;
				if (key >= 0 && !placed.get(key)) {
					placed.set(key);
					order[size++] = key;
				}
			}
		}
		return Arrays.copyOf(order, size);
	}

}
