package dev.formwork.grammar;

import java.util.List;

import dev.formwork.schema.Node;
import dev.formwork.schema.Shapes;

/**
 * The alternatives for one value, by type. Rules refer to each other in cycles, so the
 * compiler fills them in after making them. Once it is done, nothing changes them.
 */
final class ValueRule {

	private static final NumberRule[] NO_NUMBERS = {};

	private static final StringRule[] NO_STRINGS = {};

	private static final ContainerRule[] NO_CONTAINERS = {};

	final Node node;

	final List<String> schemaPointers;

	int literals;

	NumberRule[] numbers = NO_NUMBERS;

	StringRule[] strings = NO_STRINGS;

	ContainerRule[] arrays = NO_CONTAINERS;

	ContainerRule[] objects = NO_CONTAINERS;

	/** The length of the shortest value. */
	long cost = Cost.NEVER;

	/** The first byte of that value. */
	int opening;

	ValueRule(Node node, List<String> schemaPointers) {
		this.schemaPointers = schemaPointers;
		this.node = node;
	}

	/** Lowers the cost to what the members' costs now allow, and says whether it fell. */
	boolean updateCost() {
		long before = cost;
		offer(((literals & Shapes.NULL) != 0) ? 4 : Cost.NEVER, 'n');
		offer(((literals & Shapes.TRUE) != 0) ? 4 : Cost.NEVER, 't');
		offer(((literals & Shapes.FALSE) != 0) ? 5 : Cost.NEVER, 'f');
		for (NumberRule number : numbers) {
			if (number.cost() < cost) {
				offer(number.cost(), number.start().shortestRest().charAt(0));
			}
		}
		for (StringRule string : strings) {
			offer(string.cost(), '"');
		}
		for (ContainerRule array : arrays) {
			offer(array.updateCost(), '[');
		}
		for (ContainerRule object : objects) {
			offer(object.updateCost(), '{');
		}
		return cost < before;
	}

	private void offer(long length, int firstByte) {
		if (length < cost) {
			cost = length;
			opening = firstByte;
		}
	}

	boolean isSatisfiable() {
		return cost < Cost.NEVER;
	}

}
