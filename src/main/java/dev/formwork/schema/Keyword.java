package dev.formwork.schema;

/**
 * An assertion, with where it was written.
 *
 * @param origin has the keyword's name as the schema spells it, or an empty name for the
 * schema {@code false}
 */
record Keyword(Origin origin, Assertion assertion) {

	String name() {
		return origin.keyword();
	}

	String pointer() {
		return origin.pointer();
	}

}
