package dev.formwork.admin;

import dev.formwork.constraint.CachedGrammar;
import org.jspecify.annotations.Nullable;

/** The id and the label under which lists show a schema. */
record SchemaName(String id, String label) {

	static @Nullable SchemaName of(@Nullable CachedGrammar grammar) {
		return (grammar != null) ? new SchemaName(grammar.id(), grammar.label()) : null;
	}

}
