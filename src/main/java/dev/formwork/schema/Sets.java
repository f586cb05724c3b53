package dev.formwork.schema;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;

/** Unions that return an operand where they can, since shapes never change their sets. */
final class Sets {

	private Sets() {
	}

	/** In the order of {@code a}, then of {@code b}. */
	static <T> Set<T> union(Set<T> a, Set<T> b) {
		if (a.isEmpty() || b.isEmpty()) {
			return a.isEmpty() ? b : a;
		}
		WorkBudget.charge(b.size());
		if (a.containsAll(b)) {
			return a;
		}
		WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * (a.size() + b.size()));
		Set<T> union = new LinkedHashSet<>(a);
		union.addAll(b);
		return Collections.unmodifiableSet(union);
	}

}
