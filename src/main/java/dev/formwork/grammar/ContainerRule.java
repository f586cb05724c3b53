package dev.formwork.grammar;

/** One alternative for an array or an object. */
sealed interface ContainerRule permits ArrayRule, ObjectRule {

	/** The length of the shortest instance, by the present costs of the members. */
	long updateCost();

	/** What {@link #updateCost()} last gave. */
	long cost();

	/** Whether one member can lead from a progress to more than one. */
	boolean readsMembersInSeveralWays();

	/** The progress just after the opening bracket. */
	ContainerProgress start();

}
