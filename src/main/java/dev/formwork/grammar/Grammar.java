package dev.formwork.grammar;

import java.util.List;

import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;

/**
 * A schema compiled for one vocabulary. Safe for use by several threads.
 */
public final class Grammar {

	private final ValueRule root;

	private final Spacing spacing;

	private final TokenIndex index;

	private final List<Relaxation> relaxed;

	private final long sizeInBytes;

	private Grammar(RuleCompiler.CompiledRules rules, Spacing spacing, TokenIndex index) {
		this.root = rules.root();
		this.relaxed = List.copyOf(rules.relaxed());
		this.sizeInBytes = rules.sizeInBytes();
		this.spacing = spacing;
		this.index = index;
	}

	/**
	 * Compiles a schema for the vocabulary of an index.
	 * @throws SchemaException if the schema is invalid, unsatisfiable or too complex
	 */
	public static Grammar compile(SchemaDocument document, GrammarOptions options, TokenIndex index) {
		return new Grammar(RuleCompiler.compile(document, options), Spacing.of(options), index);
	}

	/** The keywords that this grammar does not enforce. */
	public List<Relaxation> relaxed() {
		return relaxed;
	}

	/** An estimate of the memory that the grammar keeps alive. */
	public long sizeInBytes() {
		return sizeInBytes;
	}

	public Matcher newMatcher() {
		return new StateMatcher(index, ValueStart.root(spacing, new ValueConstraint(root, ValueSet.EMPTY), false));
	}

	TokenIndex index() {
		return index;
	}

}
