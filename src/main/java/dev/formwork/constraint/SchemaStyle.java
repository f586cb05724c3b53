package dev.formwork.constraint;

/** How the prompt shows a schema to the model. */
public enum SchemaStyle {

	/**
	 * In the shape of the answer, much like a TypeScript type, and with a word on values
	 * that the text does not give.
	 */
	OUTLINE,

	/** As the JSON Schema itself. */
	JSON

}
