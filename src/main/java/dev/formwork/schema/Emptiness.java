package dev.formwork.schema;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * Quick proofs that a shape is empty, which keep alternatives from multiplying. An object
 * that requires {@code kind} to be both "cat" and "dog" is dropped here, before it is
 * intersected with anything else.
 * <p>
 * The proofs look a few levels down and give up at recursion. "Not proved" is always a
 * safe answer, since the grammar's compiler later decides emptiness exactly.
 */
final class Emptiness {

	private static final int MAX_DEPTH = 6;

	private final Nodes nodes;

	private final Function<Node, @Nullable Shapes> expansion;

	private final Map<Node, Boolean> verdicts = new HashMap<>();

	private int depth;

	/**
	 * @param expansion gives null for a node that cannot be expanded just now
	 */
	Emptiness(Nodes nodes, Function<Node, @Nullable Shapes> expansion) {
		this.nodes = nodes;
		this.expansion = expansion;
	}

	boolean isProvedEmpty(Node node) {
		if (node == Node.NOTHING || node == Node.ANYTHING) {
			return node == Node.NOTHING;
		}
		Boolean known = verdicts.get(node);
		if (known != null || depth == MAX_DEPTH) {
			return known != null && known;
		}
		verdicts.put(node, false);
		depth++;
		try {
			Shapes shapes = expansion.apply(node);
			boolean empty = shapes != null && shapes.literals() == 0 && shapes.numbers().isEmpty()
					&& shapes.strings().isEmpty() && shapes.arrays().stream().allMatch(this::isProvedEmpty)
					&& shapes.objects().stream().allMatch(this::isProvedEmpty);
			verdicts.put(node, empty);
			return empty;
		}
		finally {
			depth--;
		}
	}

	boolean isProvedEmpty(ArrayShape shape) {
		WorkBudget.charge((1L + shape.prefix().size()) * (1 + shape.quotas().size()));
		if (shape.contradictsItself()) {
			return true;
		}
		for (int i = 0; i < Math.min(shape.min(), shape.prefix().size() + 1); i++) {
			if (isProvedEmpty(shape.itemAt(i))) {
				return true;
			}
		}
		return shape.quotas().stream().anyMatch((quota) -> quota.min() > 0 && !hasPlaceFor(quota, shape));
	}

	private boolean hasPlaceFor(ArrayShape.Quota quota, ArrayShape shape) {
		for (int i = quota.from(); i < shape.max() && i <= Math.max(quota.from(), shape.prefix().size()); i++) {
			if (!isProvedEmpty(nodes.and(shape.itemAt(i), quota.item()))) {
				return true;
			}
		}
		return false;
	}

	boolean isProvedEmpty(ObjectShape shape) {
		WorkBudget.charge(1L + shape.required().size());
		if (shape.contradictsItself()) {
			return true;
		}
		for (String key : shape.required()) {
			if (shape.valueOf(key) == Node.NOTHING) {
				return true;
			}
		}
		for (String key : shape.required()) {
			if (isProvedEmpty(shape.valueOf(key))) {
				return true;
			}
		}
		return false;
	}

}
