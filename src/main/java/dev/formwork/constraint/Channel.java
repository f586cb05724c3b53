package dev.formwork.constraint;

/** The part of a reply that some bytes belong to. */
public enum Channel {

	REASONING,

	/** Free text, to which stop strings apply. */
	TEXT,

	/** Content that a schema governs. */
	ANSWER,

	/** A tool's whole name, which begins a call. */
	CALL,

	/** Arguments of the latest call, as JSON. */
	ARGUMENTS

}
