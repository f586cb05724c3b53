package dev.formwork.grammar;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import dev.formwork.automaton.WorkBudget;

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

	/** The rules of its items or of its keys' values. */
	Stream<ValueRule> members();

	/** Those of the members that an instance may be unable to do without. */
	Stream<ValueRule> neededMembers();

	/** A copy with other rules for the members, whose cost has yet to be found. */
	ContainerRule withMembers(UnaryOperator<ValueRule> replacement, WorkBudget budget);

}
