package dev.formwork.grammar;

import java.util.List;

import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.support.Internal;

/**
 * A schema compiled for one vocabulary. Safe for use by several threads.
 */
public final class Grammar {

	private final RuleCompiler.CompiledRules rules;

	private final Spacing spacing;

	private final TokenIndex index;

	private final long retainedBytes;

	private Grammar(RuleCompiler.CompiledRules rules, Spacing spacing, TokenIndex index, long retainedBytes) {
		this.retainedBytes = retainedBytes;
		this.rules = rules;
		this.spacing = spacing;
		this.index = index;
	}

	/**
	 * Compiles a schema for the vocabulary of an index.
	 * @throws SchemaException if the schema is invalid, unsatisfiable or too complex
	 */
	public static Grammar compile(SchemaDocument document, GrammarOptions options, TokenIndex index) {
		return new Grammar(RuleCompiler.compile(document, options), Spacing.of(options), index, 0);
	}

	/**
	 * A grammar that holds the strings under {@code x-verbatim} to one request's text.
	 * Its size counts only what the call has built. This one is left as it is, and allows
	 * every value that some text would.
	 * @throws SchemaException if the text leaves the schema no value, or takes too much
	 * work
	 */
	@Internal
	public Grammar boundTo(QuotableText text) {
		return rules.dependingOnText().isEmpty() ? this
				: new Grammar(TextBinder.bind(rules, text, index), spacing, index, 0);
	}

	/**
	 * Divides the vocabulary for the states of this grammar's patterns, which otherwise
	 * takes half a millisecond of the first mask in each state. It stops after some tens
	 * of milliseconds, and changes no mask.
	 */
	@Internal
	public void prepareMasks() {
		index.prepare(rules.patterns());
	}

	/** The same grammar, whose size also counts what is kept together with it. */
	@Internal
	public Grammar retaining(long moreBytes) {
		return new Grammar(rules, spacing, index, retainedBytes + moreBytes);
	}

	/** The keywords that this grammar does not enforce. */
	public List<Relaxation> relaxed() {
		return rules.relaxed();
	}

	/** An estimate of the memory that the grammar keeps alive. */
	public long sizeInBytes() {
		return rules.sizeInBytes() + retainedBytes;
	}

	/** No document is shorter than this. Unlike an ending, it takes no work to find. */
	@Internal
	public long leastDocumentBytes() {
		return rules.root().cost;
	}

	public Matcher newMatcher() {
		return new StateMatcher(index,
				ValueStart.root(spacing, new ValueConstraint(rules.root(), ValueSet.EMPTY), false));
	}

	TokenIndex index() {
		return index;
	}

}
