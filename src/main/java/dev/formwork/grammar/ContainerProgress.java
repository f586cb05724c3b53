package dev.formwork.grammar;

/** How far one alternative of a container has come, between two of its members. */
sealed interface ContainerProgress permits ArrayProgress, ObjectProgress {

	ContainerRule rule();

	int count();

	/**
	 * Whether this allows every continuation that {@code other} does. Both must have the
	 * same rule, and have read the same members.
	 */
	boolean covers(ContainerProgress other);

	/** Whether the same members finish both, apart from the names of undeclared keys. */
	default boolean needsTheSameAs(ContainerProgress other) {
		return equals(other);
	}

	boolean canClose();

	/** The cost of the rest, with the closing bracket and a comma before each member. */
	long cost();

	/** A way to go on: a value of this rule leads to {@code next}, which can finish. */
	record Move(ValueRule value, ContainerProgress next) {

		long cost() {
			return Cost.sum(value.cost, next.cost());
		}

	}

}
