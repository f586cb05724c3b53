package dev.formwork.constraint;

/** How a string from a short closed list, such as an {@code enum}, is chosen. */
public enum Labels {

	/** By the probability of each whole label, corrected for the model's bias. */
	SCORED,

	/** Token by token, as any other value. */
	SAMPLED

}
