package dev.formwork.grammar;

/** One alternative for an array or an object. */
sealed interface ContainerRule permits ArrayRule, ObjectRule {

	/** Recomputes the length of the shortest instance from the members' present costs. */
	long updateCost();

	/** What {@link #updateCost()} last gave. */
	long cost();

	/**
	 * Whether one member can turn one candidate into several, as quotas and breaches do.
	 */
	boolean readsMembersInSeveralWays();

	/** The progress just after the opening bracket. */
	ContainerProgress start();

}
