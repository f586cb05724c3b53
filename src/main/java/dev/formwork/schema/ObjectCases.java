package dev.formwork.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.schema.ObjectShape.Openness;

/**
 * The last step in normalising a node's objects, after every combinator. It adds the
 * combinations of union branches that closing would lose, and turns
 * {@code dependentRequired} into cases where the grammar cannot follow it directly.
 */
final class ObjectCases {

	/**
	 * Up to so many overlapping branches are also offered together, in every combination.
	 */
	private static final int MAX_COMBINED = 6;

	private final Normalizer normalizer;

	ObjectCases(Normalizer normalizer) {
		this.normalizer = normalizer;
	}

	Shapes prepare(Shapes shapes, boolean closing, Node node) {
		List<ObjectShape> cases = new ArrayList<>();
		for (ObjectShape shape : closing ? withCombinations(shapes.objects()) : shapes.objects()) {
			// The grammar follows implied keys itself, unless it also has to choose
			// optional keys in order to finish an object.
			boolean picksKeys = !shape.breaches().isEmpty() || shape.min() > shape.required().size();
			cases.addAll((picksKeys && !shape.implied().isEmpty()) ? byPresence(shape, node) : List.of(shape));
		}
		return shapes.withObjects(cases);
	}

	/**
	 * A value may pass several branches of a union at once. If one declares {@code a} and
	 * another {@code b}, closing each alone would forbid an object with both keys.
	 */
	private List<ObjectShape> withCombinations(List<ObjectShape> shapes) {
		if (shapes.size() == 1) {
			return shapes;
		}
		List<ObjectShape> silent = shapes.stream()
			.filter((shape) -> shape.openness() == Openness.SILENT && shape.breaches().isEmpty())
			.toList();
		List<ObjectShape> all = new ArrayList<>(shapes);
		List<ObjectShape> combinable = new ArrayList<>();
		for (ObjectShape shape : (silent.size() <= MAX_COMBINED) ? silent : List.<ObjectShape>of()) {
			for (ObjectShape earlier : List.copyOf(combinable)) {
				if (addsKeysWithoutConflict(earlier, shape) && addsKeysWithoutConflict(shape, earlier)) {
					combinable.add(earlier.and(shape, normalizer.nodes));
					all.add(combinable.getLast());
				}
			}
			combinable.add(shape);
		}
		return all;
	}

	/**
	 * Whether the shape has keys that the other lacks, and their shared keys need no new
	 * node. In a recursive union, each new node would lead to further combinations.
	 */
	private static boolean addsKeysWithoutConflict(ObjectShape shape, ObjectShape other) {
		return !other.members().named().keySet().containsAll(shape.members().named().keySet())
				&& shape.members().named().entrySet().stream().allMatch((member) -> {
					Node theirs = other.valueOf(member.getKey());
					return member.getValue() == theirs || member.getValue() == Node.ANYTHING || theirs == Node.ANYTHING;
				});
	}

	private List<ObjectShape> byPresence(ObjectShape shape, Node node) {
		Shapes cases = Shapes.NONE.with(shape.withoutImplications());
		try {
			for (Map.Entry<String, Set<String>> implication : shape.implied().entrySet()) {
				Set<String> together = Sets.union(Set.of(implication.getKey()), implication.getValue());
				cases = normalizer.intersection.and(cases, Shapes.NONE.withObjects(List
					.of(ObjectShape.forbidding(implication.getKey()), ObjectShape.requiring(together, Node.ANYTHING))));
			}
		}
		catch (BeyondReachException ex) {
			normalizer.relax(new Origin(normalizer.nodes.pointerOf(node), "dependentRequired"), ex.reason());
		}
		return cases.objects();
	}

}
