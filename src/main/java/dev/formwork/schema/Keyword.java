package dev.formwork.schema;

/**
 * An assertion, with where it was written.
 *
 * @param origin its name is as the schema spells it, and empty for the schema
 * {@code false}
 */
record Keyword(Origin origin, Assertion assertion) {

	String name() {
		return origin.keyword();
	}

	String pointer() {
		return origin.pointer();
	}

}
