package dev.formwork.admin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.constraint.CachedGrammar;
import org.jspecify.annotations.Nullable;

/**
 * How lists show a schema or a grammar.
 *
 * @param name what requests call it
 */
record SchemaName(String id, String label, @Nullable String name) {

	public String title() {
		return (this.name == null || this.name.equalsIgnoreCase(this.label)) ? this.label
				: this.name + ": " + this.label;
	}

	/** One for each id. */
	static List<SchemaName> distinct(Stream<SchemaName> names) {
		return List.copyOf(
				names.collect(Collectors.toMap(SchemaName::id, (one) -> one, (first, _) -> first, LinkedHashMap::new))
					.values());
	}

	static @Nullable SchemaName of(@Nullable CachedGrammar grammar) {
		return (grammar != null) ? new SchemaName(grammar.id(), grammar.label(), grammar.name()) : null;
	}

}
