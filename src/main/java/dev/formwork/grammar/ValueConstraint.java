package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.NumberState.NumberCandidate;
import dev.formwork.schema.Shapes;

/**
 * What one candidate of a container requires of its next value. It starts the candidates
 * for that value, type by type.
 *
 * @param barred the values that it must differ from, under {@code uniqueItems}
 */
record ValueConstraint(ValueRule rule, ValueSet barred) {

	int literals() {
		int literals = rule.literals;
		for (Object value : (literals == 0 || barred.isEmpty()) ? List.of() : barred.ofType(Object.class)) {
			if (value instanceof Boolean || value instanceof Enum) {
				literals &= ~Shapes.literalOf(value);
			}
		}
		return literals;
	}

	void addNumbers(int constraintId, List<NumberCandidate> candidates) {
		for (NumberRule number : rule.numbers) {
			WorkBudget.charge(barred.numbers().isEmpty() ? 2 : 100);
			NumberRule rest = barred.numbers().isEmpty() ? number : number.except(barred.numbers());
			if (rest.cost() < Cost.NEVER) {
				candidates.add(new NumberCandidate(rest.start(), constraintId));
			}
		}
	}

	void addStrings(int constraintId, List<StringCandidate> strings) {
		for (StringRule string : rule.strings) {
			WorkBudget.charge(2);
			StringCandidate candidate = (string.cost() < Cost.NEVER) ? string.start(barred, constraintId) : null;
			if (candidate != null) {
				strings.add(candidate);
			}
		}
	}

	void addContainers(boolean arrays, int constraintId, List<ContainerCandidate> containers) {
		ContainerRule[] rules = arrays ? rule.arrays : rule.objects;
		List<?> barredValues = (rules.length == 0) ? List.of()
				: arrays ? barred.ofType(List.class) : barred.ofType(Map.class);
		for (ContainerRule container : rules) {
			WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
			ContainerCandidate candidate = new ContainerCandidate(container.start(), constraintId, barredValues,
					ValueSet.EMPTY);
			if (container.cost() < Cost.NEVER && candidate.canFinish()) {
				containers.add(candidate);
			}
		}
	}

	boolean isSatisfiable() {
		WorkBudget.charge(10);
		List<StringCandidate> strings = new ArrayList<>();
		addStrings(0, strings);
		if (!strings.isEmpty() || literals() != 0) {
			return true;
		}
		List<NumberCandidate> numbers = new ArrayList<>();
		List<ContainerCandidate> containers = new ArrayList<>();
		addNumbers(0, numbers);
		addContainers(true, 0, containers);
		addContainers(false, 0, containers);
		return !numbers.isEmpty() || !containers.isEmpty();
	}

}
