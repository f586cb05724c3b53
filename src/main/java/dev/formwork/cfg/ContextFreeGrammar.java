package dev.formwork.cfg;

import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.syntax.Expression;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.cfg.syntax.GrammarException.Kind;
import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.cfg.syntax.RuleSet;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;
import dev.formwork.trie.TokenBits;
import org.jspecify.annotations.Nullable;

/**
 * A GBNF or Lark grammar, compiled for one vocabulary. Safe for use by several threads.
 */
@Internal
public final class ContextFreeGrammar {

	/** Each schema has a budget of its own, so their number is limited. */
	private static final int MOST_SCHEMAS = 64;

	private static final int MOST_NOTES = 100;

	/** About a token's worth, since that is what a matcher's budget is meant for. */
	private static final int BYTES_PER_CALL = 4;

	private final GrammarSource source;

	private final TokenIndex index;

	private final Rules rules;

	private final List<Terminal> ignored;

	private final boolean ignoresSpace;

	/** Null unless the grammar names tokens. */
	private final long @Nullable [] reserved;

	private final Map<String, Definition> definitions = new HashMap<>();

	private final List<String> unused;

	private final long sizeInBytes;

	/**
	 * Held softly, since it can be far larger than the grammar and no cache counts it.
	 */
	private volatile SoftReference<@Nullable Chart> chart = new SoftReference<>(null);

	private ContextFreeGrammar(GrammarSource source, RuleSet read, Map<String, Grammar> schemas, Tokenizer tokenizer,
			TokenIndex index) {
		TerminalCompiler terminals = new TerminalCompiler(read, tokenizer, index);
		this.source = source;
		this.index = index;
		this.rules = new RuleCompiler(read, terminals, schemas).compile();
		this.ignored = terminals.ignored();
		this.ignoresSpace = terminals.ignoresSpace();
		this.reserved = Stream.of(this.rules.terminals)
			.anyMatch((one) -> one != null && one.kind instanceof Terminal.Tokens) ? terminals.reserved() : null;
		int[] offsets = Stream.concat(read.rules().values().stream(), read.ignored().stream())
			.mapToInt(RuleSet.Rule::offset)
			.sorted()
			.toArray();
		read.rules().forEach((name, rule) -> {
			int next = Arrays.binarySearch(offsets, rule.offset()) + 1;
			this.definitions.put(name, new Definition(Math.max(0, rule.offset()),
					(next < offsets.length) ? offsets[next] : source.text().length()));
		});
		this.unused = read.unused().stream().limit(MOST_NOTES).map(RuleSet.Rule::name).toList();
		this.sizeInBytes = 2L * source.text().length() + this.rules.sizeInBytes() + terminals.sizeInBytes()
				+ 100L * offsets.length + schemas.values().stream().mapToLong(Grammar::sizeInBytes).sum();
	}

	/**
	 * Reads and compiles a grammar.
	 * @param options apply to the schemas in it
	 * @param index of the tokenizer's vocabulary
	 * @throws GrammarException if the grammar is refused
	 */
	public static ContextFreeGrammar compile(GrammarSource source, GrammarOptions options, SchemaLimits limits,
			Tokenizer tokenizer, TokenIndex index) {
		if (source.text().length() > limits.maxBytes()) {
			throw new GrammarException(Kind.TOO_COMPLEX,
					"it has %d characters, and the limit is %d (formwork.schemas.max-size)"
						.formatted(source.text().length(), limits.maxBytes()));
		}
		try {
			RuleSet read = WorkBudget.runJob(limits.maxWork(), () -> source.read(limits.maxDepth()));
			Map<String, Grammar> schemas = new HashMap<>();
			if (source.text().contains("%json")) {
				read.rules()
					.values()
					.forEach((rule) -> compileSchemas(rule.body(), schemas,
							(json) -> compileSchema(json, rule, read, options, limits, index)));
			}
			return WorkBudget.runJob(limits.maxWork(),
					() -> new ContextFreeGrammar(source, read, schemas, tokenizer, index));
		}
		catch (WorkBudget.ExhaustedException ex) {
			throw new GrammarException(Kind.TOO_COMPLEX,
					"compiling it takes too much work (formwork.schemas.max-work)");
		}
		catch (StackOverflowError ex) {
			throw new GrammarException(Kind.TOO_COMPLEX, "its rules lead into each other in too long a chain");
		}
	}

	private static void compileSchemas(Expression expression, Map<String, Grammar> schemas,
			Function<Expression.Json, Grammar> compiler) {
		if (expression instanceof Expression.Json json) {
			schemas.computeIfAbsent(json.schema(), (_) -> compiler.apply(json));
			if (schemas.size() > MOST_SCHEMAS) {
				throw new GrammarException(Kind.TOO_COMPLEX,
						"it has more than " + MOST_SCHEMAS + " different schemas in %json");
			}
		}
		expression.parts().forEach((part) -> compileSchemas(part, schemas, compiler));
	}

	/**
	 * No validator sees a part of a text, so the schema's own grammar has to enforce all
	 * of it.
	 */
	private static Grammar compileSchema(Expression.Json json, RuleSet.Rule rule, RuleSet read, GrammarOptions options,
			SchemaLimits limits, TokenIndex index) {
		try {
			SchemaDocument document = SchemaDocument.parse(json.schema(), limits);
			Grammar grammar = Grammar.compile(document, options, index);
			if (document.hasVerbatim()) {
				throw read.refusal(Kind.UNSUPPORTED, rule, json.offset(), "x-verbatim inside %json");
			}
			if (!grammar.relaxed().isEmpty()) {
				Relaxation relaxed = grammar.relaxed().getFirst();
				throw read.refusal(Kind.UNSUPPORTED, rule, json.offset(),
						"%s at '%s' cannot be enforced inside %%json (%s)".formatted(relaxed.keyword(),
								relaxed.pointer(), relaxed.reason()));
			}
			return grammar;
		}
		catch (SchemaException ex) {
			Kind kind = (ex.kind() == SchemaException.Kind.UNENFORCEABLE) ? Kind.UNSUPPORTED
					: Kind.valueOf(ex.kind().name());
			throw read.refusal(kind, rule, json.offset(),
					String.valueOf(ex.getMessage()).replaceFirst("^The", "the").replaceFirst("\\.$", ""));
		}
	}

	public CfgMatcher newMatcher() {
		Chart chart = chart();
		return new CfgMatcher(this, chart, new ParserState(List.of(start(chart))), 0);
	}

	/** The first production has the start rule alone. */
	private Scan start(Chart chart) {
		return Scan.completing(chart.frameOf(List.of(new Frame.Return(Rules.DONE + 1, Frame.ACCEPT)), 1), Rules.DONE);
	}

	private Chart chart() {
		Chart known = this.chart.get();
		if (known == null) {
			known = new Chart(this.rules, this.ignored);
			this.chart = new SoftReference<>(known);
		}
		return known;
	}

	/**
	 * A random text of the grammar.
	 * @throws GrammarException if writing one takes too much work
	 */
	public Derivation sample(RandomGenerator random) {
		Chart chart = chart();
		return CfgMatcher.bounded(() -> new DerivationWriter(this, 0).sample(start(chart), chart, random));
	}

	/** Whether bytes alone do not decide what it accepts. */
	public boolean namesTokens() {
		return this.reserved != null;
	}

	/**
	 * Tokens that spell the bytes as text, the longest first; none if the vocabulary
	 * cannot.
	 */
	public int[] spell(byte[] bytes) {
		IntStream.Builder tokens = IntStream.builder();
		for (int at = 0; at < bytes.length;) {
			int token = Spelling.longestToken(bytes, at, this.index, (one) -> !isReserved(one));
			if (token < 0) {
				return new int[0];
			}
			tokens.add(token);
			at += this.index.vocabulary().bytes(token).length;
		}
		return tokens.build().toArray();
	}

	/** The longest token at a place in some bytes that the grammar names, or -1. */
	public int namedTokenAt(byte[] bytes, int start) {
		return Spelling.longestToken(bytes, start, this.index, this::isReserved);
	}

	boolean isReserved(int token) {
		return this.reserved != null && TokenBits.contains(this.reserved, token);
	}

	void removeReserved(long[] mask) {
		for (int i = 0; this.reserved != null && i < this.reserved.length; i++) {
			mask[i] &= ~this.reserved[i];
		}
	}

	public GrammarSource source() {
		return this.source;
	}

	public String startRule() {
		return this.rules.names[0];
	}

	/**
	 * Whether it derives the whole text. It must not {@linkplain #namesTokens name
	 * tokens}.
	 */
	public boolean accepts(String text) {
		CfgMatcher matcher = newMatcher();
		byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
		for (int at = 0; at < bytes.length; at += BYTES_PER_CALL) {
			if (!matcher.advance(Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + BYTES_PER_CALL)))) {
				return false;
			}
		}
		return matcher.canEnd();
	}

	/** A rule as it was written. */
	public String definitionOf(String rule) {
		Definition definition = Objects.requireNonNull(this.definitions.get(rule));
		return this.source.text().substring(definition.start(), definition.end()).strip();
	}

	/** As in "line 3, column 1". */
	public String placeOf(String rule) {
		return GrammarException.place(this.source.text(), Objects.requireNonNull(this.definitions.get(rule)).start());
	}

	/** The first of the rules that nothing leads to from the start. */
	public List<String> unusedRules() {
		return this.unused;
	}

	/** An estimate of the memory that the grammar keeps alive. */
	public long sizeInBytes() {
		return this.sizeInBytes;
	}

	Rules rules() {
		return this.rules;
	}

	TokenIndex index() {
		return this.index;
	}

	boolean ignoresSpace() {
		return this.ignoresSpace;
	}

	/** A stretch of the grammar's text. */
	private record Definition(int start, int end) {
	}

}
