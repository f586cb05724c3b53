package dev.formwork.schema.repair;

import dev.formwork.support.Internal;

/** Whether a schema is repaired, and what {@code properties: {}} then means in it. */
@Internal
public enum RepairMode {

	NONE,

	/** Objects take other keys anyway, so {@code properties: {}} needs no repair. */
	OPEN_OBJECTS,

	/** Objects are closed, but one with {@code properties: {}} is a free-form map. */
	CLOSED_OBJECTS,

	/** The same, except at the root, where it says that a tool has no arguments. */
	CLOSED_ARGUMENTS;

	public static RepairMode of(boolean repair, boolean closedObjects, boolean toolArguments) {
		if (!repair) {
			return NONE;
		}
		return !closedObjects ? OPEN_OBJECTS : toolArguments ? CLOSED_ARGUMENTS : CLOSED_OBJECTS;
	}

}
