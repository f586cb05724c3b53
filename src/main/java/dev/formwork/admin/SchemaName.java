package dev.formwork.admin;

import dev.formwork.constraint.CachedGrammar;
import org.jspecify.annotations.Nullable;

/** What a schema goes by in lists. */
record SchemaName(String id, String label) {

	static @Nullable SchemaName of(@Nullable CachedGrammar grammar) {
		return (grammar != null) ? new SchemaName(grammar.id(), grammar.label()) : null;
	}

}
