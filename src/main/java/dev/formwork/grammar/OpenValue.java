package dev.formwork.grammar;

/** A state inside a value. */
interface OpenValue {

	/**
	 * The cost of the rest of the value and what follows it. It leaves out a part that is
	 * the same for all values at this place, so it is good only for comparing them.
	 */
	long cost();

	/** Whether the rest of the value could be written in more than one way. */
	boolean leavesAChoice();

}
