package dev.formwork.grammar;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.Shapes;

/** What one alternative of a container wants its next value to be, and not to be. */
record Wish(ValueRule rule, ValueSet barred) {

	int literals() {
		int literals = rule.literals;
		for (Object value : (literals == 0 || barred.isEmpty()) ? List.of() : barred.ofType(Object.class)) {
			if (value instanceof Boolean || value instanceof Enum) {
				literals &= ~Shapes.literalOf(value);
			}
		}
		return literals;
	}

	void addNumbers(int owner, List<NumberState.Candidate> candidates) {
		List<BigDecimal> taken = (rule.numbers.length == 0) ? List.of() : barred.ofType(BigDecimal.class);
		for (NumberRule number : rule.numbers) {
			WorkBudget.charge(2 + 10L * taken.size());
			NumberRule rest = taken.isEmpty() ? number : number.except(new HashSet<>(taken));
			if (rest.cost() < Cost.NEVER) {
				candidates.add(new NumberState.Candidate(rest.start(), owner));
			}
		}
	}

	void addStrings(int owner, List<Strand> strands) {
		for (StringRule string : rule.strings) {
			WorkBudget.charge(2);
			Strand strand = (string.cost() < Cost.NEVER) ? string.start(barred, owner) : null;
			if (strand != null) {
				strands.add(strand);
			}
		}
	}

	void addContainers(boolean arrays, int owner, List<Branch> branches) {
		ContainerRule[] rules = arrays ? rule.arrays : rule.objects;
		List<?> rivals = (rules.length == 0) ? List.of()
				: arrays ? barred.ofType(List.class) : barred.ofType(Map.class);
		for (ContainerRule container : rules) {
			WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
			Branch branch = new Branch(container.start(), owner, rivals, ValueSet.EMPTY);
			if (container.cost() < Cost.NEVER && branch.canFinish()) {
				branches.add(branch);
			}
		}
	}

	boolean canBeMet() {
		WorkBudget.charge(10);
		List<Strand> strands = new ArrayList<>();
		addStrings(0, strands);
		if (!strands.isEmpty() || literals() != 0) {
			return true;
		}
		List<NumberState.Candidate> numbers = new ArrayList<>();
		List<Branch> branches = new ArrayList<>();
		addNumbers(0, numbers);
		addContainers(true, 0, branches);
		addContainers(false, 0, branches);
		return !numbers.isEmpty() || !branches.isEmpty();
	}

}
