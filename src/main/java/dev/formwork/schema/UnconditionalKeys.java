package dev.formwork.schema;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.Internal;

/**
 * Finds the keys that a value's schema declares outside every branch and condition: in
 * its own {@code properties}, and in those that {@code $ref} and {@code allOf} lead to.
 */
@Internal
public final class UnconditionalKeys {

	private final Set<Subschema> visited = new HashSet<>();

	private final Set<String> keys = new LinkedHashSet<>();

	private UnconditionalKeys() {
	}

	/** The keys, in their declared order. */
	public static Set<String> of(Node node, Nodes nodes) {
		UnconditionalKeys found = new UnconditionalKeys();
		nodes.subschemasToPass(node).forEach(found::visit);
		return found.keys;
	}

	private void visit(Subschema subschema) {
		WorkBudget.charge(2);
		if (!visited.add(subschema)) {
			return;
		}
		for (Keyword keyword : subschema.keywords) {
			WorkBudget.charge(1);
			if (keyword.assertion() instanceof Assertion.AllOf(var parts)) {
				parts.forEach(this::visit);
			}
			else if (keyword.assertion() instanceof Assertion.Properties(var byName)) {
				WorkBudget.charge(2L * byName.size());
				keys.addAll(byName.keySet());
			}
		}
	}

}
