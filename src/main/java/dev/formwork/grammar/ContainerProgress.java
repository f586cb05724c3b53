package dev.formwork.grammar;

/** How far one alternative of a container has come, between two of its members. */
sealed interface ContainerProgress permits ArrayProgress, ObjectProgress {

	ContainerRule rule();

	int count();

	/**
	 * Whether all that may follow another progress, over the same members, may follow
	 * this.
	 */
	boolean covers(ContainerProgress other);

	boolean canClose();

	/** The shortest rest, closing bracket included, with a comma before each member. */
	long cost();

	/** A way to go on: a value of this rule leads to that progress, which can finish. */
	record Move(ValueRule value, ContainerProgress next) {

		long cost() {
			return Cost.sum(value.cost, next.cost());
		}

	}

}
