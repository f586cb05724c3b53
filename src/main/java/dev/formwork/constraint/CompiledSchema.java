package dev.formwork.constraint;

import java.util.List;
import java.util.function.Predicate;

import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.cfg.QuotedTextMatcher;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.QuotableText;
import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.repair.RepairedSchema;
import dev.formwork.support.Internal;
import tools.jackson.databind.JsonNode;

/**
 * One request's schema, repaired. It shares its grammar and its validator with its
 * equals, until {@code x-verbatim} binds them to the request's text.
 */
public record CompiledSchema(SchemaDocument document, CachedGrammar cached, Grammar grammar,
		DocumentValidator validator) {

	public CompiledSchema(SchemaDocument document, CachedGrammar cached) {
		this(document, cached, cached.grammar(), cached.validator());
	}

	/** The repaired schema's JSON. */
	@Internal
	public JsonNode json() {
		return this.document.source();
	}

	/**
	 * A matcher for the JSON, and for the text in it that a context-free grammar governs.
	 */
	@Internal
	public Matcher newMatcher() {
		ContextFreeGrammar text = this.cached.contextFree();
		return (text != null) ? new QuotedTextMatcher(this.grammar.newMatcher(), text.newMatcher())
				: this.grammar.newMatcher();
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

	/** Refuses a schema with a relaxed keyword, as {@code strict} asks. */
	void requireEnforced() {
		if (!this.grammar.relaxed().isEmpty()) {
			Relaxation first = relaxed().getFirst();
			throw new SchemaException(SchemaException.Kind.UNENFORCEABLE, first.pointer(), first.keyword(),
					first.reason() + "; without \"strict\": true it is checked once the output is complete");
		}
	}

	/**
	 * @param isSpan tells the validator which strings are spans of the text
	 * @throws SchemaException if the text leaves the schema no value, or takes too much
	 * work
	 */
	CompiledSchema boundTo(QuotableText text, Predicate<String> isSpan) {
		try {
			return new CompiledSchema(this.document, this.cached, this.grammar.boundTo(text),
					this.validator.withSpans(isSpan));
		}
		catch (SchemaException ex) {
			throw ex.movedTo(repaired().pointerAsWritten(ex.pointer()));
		}
	}

}
