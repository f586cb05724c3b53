package dev.formwork.schema;

/**
 * An assertion, with where it was written.
 *
 * @param name as the schema spells it; empty for the schema {@code false}
 */
record Keyword(String schemaPointer, String name, Assertion assertion) {

	Origin origin() {
		return new Origin(pointer(), name);
	}

	String pointer() {
		return name.isEmpty() ? schemaPointer : JsonValues.pointer(schemaPointer, name);
	}

}
