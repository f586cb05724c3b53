package dev.formwork.constraint;

import java.util.List;

import dev.formwork.grammar.Grammar;
import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.repair.RepairedSchema;
import dev.formwork.support.Internal;

/** One request's schema, repaired, with the grammar that it shares with its equals. */
public record CompiledSchema(SchemaDocument document, CachedGrammar cached) {

	public Grammar grammar() {
		return this.cached.grammar();
	}

	/** The schema as it was written, and its repairs. */
	@Internal
	public RepairedSchema repaired() {
		return this.cached.schema();
	}

	/** The grammar's relaxations, with pointers into the schema as it was written. */
	@Internal
	public List<Relaxation> relaxed() {
		return grammar().relaxed()
			.stream()
			.map((relaxation) -> new Relaxation(repaired().pointerAsWritten(relaxation.pointer()), relaxation.keyword(),
					relaxation.reason()))
			.toList();
	}

	/** Shared like the grammar, so that it is built once. */
	@Internal
	public DocumentValidator validator() {
		return this.cached.validator();
	}

}
