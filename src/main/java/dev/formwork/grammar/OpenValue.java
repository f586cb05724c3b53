package dev.formwork.grammar;

/** A state inside a value. */
interface OpenValue {

	/**
	 * The shortest rest of the value and what follows it, up to a constant of its slot.
	 */
	long cost();

	/** Whether the rest of the value could be written in more than one way. */
	boolean leavesAChoice();

}
