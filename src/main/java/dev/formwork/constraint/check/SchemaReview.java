package dev.formwork.constraint.check;

import java.util.List;
import java.util.function.IntConsumer;

import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.Constraints;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.constraint.ModelDialect;
import dev.formwork.constraint.SchemaCheck;
import dev.formwork.constraint.SchemaChecker;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.schema.SchemaException;
import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;

/**
 * A {@link SchemaChecker}'s findings, with the validator's verdicts and notes on the
 * schema. For use by one request.
 */
@Internal
public final class SchemaReview {

	private final SentSchema sent;

	private final CompiledSchema compiled;

	private final Verdicts verdicts;

	private SchemaReview(SentSchema sent, CompiledSchema compiled, Verdicts verdicts) {
		this.sent = sent;
		this.compiled = compiled;
		this.verdicts = verdicts;
	}

	/**
	 * Compiles a schema as a chat request's answer would be.
	 * @throws SchemaException if it is refused
	 */
	public static SchemaReview of(SentSchema sent, Constraints constraints, GrammarCache grammars,
			ModelDialect dialect) {
		GrammarOptions options = constraints.grammar();
		CompiledSchema compiled = grammars.get(sent.json(), options, constraints.repairMode(false), dialect);
		Narrowings narrowings = new Narrowings(options,
				(wider) -> grammars.get(sent.json(), wider, constraints.repairMode(false), dialect).grammar());
		return new SchemaReview(sent, compiled, new Verdicts(compiled.validator(), narrowings));
	}

	/** The notes on a schema that requests have sent. */
	public static List<SchemaCheck.Note> notesOn(CachedGrammar cached) {
		ContextFreeGrammar grammar = cached.contextFree();
		return (grammar != null) ? GrammarReview.notesOn(grammar)
				: SchemaNotes.of(cached.schema(), new SentSchema(cached.schema().written().source(), List.of()));
	}

	/** As {@link SchemaChecker#check}. */
	public SchemaCheck check(Tokenizer tokenizer, List<String> texts, int samples, long seed, IntConsumer onSample) {
		SchemaCheck check = SchemaChecker.check(this.compiled.grammar(), tokenizer, texts, samples, seed, onSample,
				this.verdicts::add);
		return new SchemaCheck(this.compiled.relaxed(), check.results(), check.samples(),
				SchemaNotes.of(this.compiled.repaired(), this.sent));
	}

}
