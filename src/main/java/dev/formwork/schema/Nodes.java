package dev.formwork.schema;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.Ints;
import dev.formwork.automaton.WorkBudget;

/** Makes and combines the nodes of one schema. */
public final class Nodes {

	private final List<Subschema> subschemas;

	private final WorkBudget budget;

	private final Map<Ints, Node> interned = new HashMap<>();

	private final Map<Node, Node> negations = new HashMap<>();

	Nodes(List<Subschema> subschemas, WorkBudget budget) {
		this.subschemas = new ArrayList<>(subschemas);
		this.budget = budget;
	}

	Node passing(Subschema subschema) {
		if (subschema.keywords.isEmpty()) {
			return Node.ANYTHING;
		}
		Assertion only = (subschema.keywords.size() == 1) ? subschema.keywords.getFirst().assertion() : null;
		if (only instanceof Assertion.AllOf(var parts) && parts.size() == 1) {
			return passing(parts.getFirst());
		}
		if (only instanceof Assertion.Not(var negated)) {
			return not(passing(negated));
		}
		return (only instanceof Assertion.Types(var types) && types.isEmpty()) ? Node.NOTHING
				: intern(new Ints(2 * subschema.id));
	}

	public Node and(Node a, Node b) {
		if (a == b || a == Node.NOTHING || b == Node.ANYTHING) {
			return a;
		}
		if (a == Node.ANYTHING || b == Node.NOTHING) {
			return b;
		}
		Ints union = a.literals.union(b.literals);
		int[] literals = union.values();
		budget.spend(2 + literals.length);
		for (int i = 1; i < literals.length; i++) {
			if (literals[i] / 2 == literals[i - 1] / 2) {
				return Node.NOTHING;
			}
		}
		return intern(union);
	}

	public Node not(Node node) {
		if (node == Node.ANYTHING || node == Node.NOTHING) {
			return (node == Node.ANYTHING) ? Node.NOTHING : Node.ANYTHING;
		}
		int[] literals = node.literals.values();
		if (literals.length == 1) {
			return intern(new Ints(literals[0] ^ 1));
		}
		return negations.computeIfAbsent(node, (_) -> {
			Subschema conjunction = new Subschema(subschemas.size(), pointerOf(node));
			subschemas.add(conjunction);
			for (int literal : literals) {
				conjunction.add("", isNegated(literal) ? new Assertion.Not(subschemaOf(literal))
						: new Assertion.AllOf(List.of(subschemaOf(literal))));
			}
			return intern(new Ints(2 * conjunction.id + 1));
		});
	}

	/** Where the first of a node's subschemas was written. */
	public String pointerOf(Node node) {
		return (node == Node.ANYTHING || node == Node.NOTHING) ? "" : subschemaOf(node.literals.values()[0]).pointer;
	}

	/** Where the subschemas that a node's values must pass were written. */
	public List<String> pointersToPass(Node node) {
		List<String> pointers = new ArrayList<>(1);
		subschemasToPass(node).forEach((subschema) -> pointers.add(subschema.pointer));
		return pointers;
	}

	List<Subschema> subschemasToPass(Node node) {
		List<Subschema> passed = new ArrayList<>(1);
		for (int literal : (node == Node.NOTHING) ? new int[0] : node.literals.values()) {
			if (!isNegated(literal)) {
				passed.add(subschemaOf(literal));
			}
		}
		return passed;
	}

	Subschema subschemaOf(int literal) {
		return subschemas.get(literal / 2);
	}

	static boolean isNegated(int literal) {
		return literal % 2 == 1;
	}

	private Node intern(Ints literals) {
		return interned.computeIfAbsent(literals, (_) -> {
			budget.spend(2L * WorkBudget.STEPS_PER_ENTRY + literals.values().length);
			return new Node(literals);
		});
	}

}
