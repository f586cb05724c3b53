package dev.formwork.constraint;

import dev.formwork.grammar.Grammar;
import dev.formwork.schema.SchemaDocument;

/** A schema as one request sent it, with the grammar that it shares with its equals. */
public record CompiledSchema(SchemaDocument document, CachedGrammar cached) {

	public Grammar grammar() {
		return this.cached.grammar();
	}

}
