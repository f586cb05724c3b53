package dev.formwork.constraint;

import dev.formwork.grammar.Grammar;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.support.Internal;

/** A schema as one request sent it, with the grammar that it shares with its equals. */
public record CompiledSchema(SchemaDocument document, CachedGrammar cached) {

	public Grammar grammar() {
		return this.cached.grammar();
	}

	/** Shared like the grammar, so that it is built once. */
	@Internal
	public DocumentValidator validator() {
		return this.cached.validator();
	}

}
