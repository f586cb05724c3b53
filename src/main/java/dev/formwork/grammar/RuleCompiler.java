package dev.formwork.grammar;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.ArrayShape;
import dev.formwork.schema.ArrayShape.Quota;
import dev.formwork.schema.Node;
import dev.formwork.schema.Nodes;
import dev.formwork.schema.Normalizer;
import dev.formwork.schema.NumberShape;
import dev.formwork.schema.Origin;
import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaException.Kind;
import dev.formwork.schema.Shapes;
import dev.formwork.schema.StringShape;
import org.jspecify.annotations.Nullable;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * Compiles a schema into {@link ValueRule}s, in two passes.
 * <p>
 * The first pass makes a rule for every node that the root reaches, from the
 * {@link Normalizer}'s alternatives for it.
 * <p>
 * The second leaves it to {@link RuleCosts} to find which of them have a value, and how
 * long the shortest is.
 */
final class RuleCompiler {

	private static final int MAX_QUOTAS = 6;

	private static final int MAX_COST_TABLE = 100_000;

	/** An estimate, with the shapes and the trie nodes that a rule keeps alive. */
	private static final int BYTES_PER_RULE = 400;

	private static final int BYTES_PER_SCALAR = 100;

	private static final int BYTES_PER_CHARACTER = 30;

	/**
	 * A request holds its grammar long after compiling, alongside many others, so a
	 * grammar gets less memory than compiling does: 50 MB of the default budget.
	 */
	private static final int STEPS_PER_BYTE_KEPT = 2;

	final Normalizer normalizer;

	final WorkBudget budget;

	final GrammarOptions options;

	private final Nodes nodes;

	private final ObjectCompiler objects;

	private final Map<Node, ValueRule> byNode = new HashMap<>();

	private final List<ValueRule> rules = new ArrayList<>();

	private final Map<NumberShape, NumberRule> numbers = new HashMap<>();

	private final Map<ValueRule, List<ValueRule>> membersByRule = new HashMap<>();

	/** The rules that the one being filled refers to. */
	private List<ValueRule> members = new ArrayList<>();

	private final Set<Dfa> patterns = new LinkedHashSet<>();

	private final long maxWork;

	private final long maxBytes;

	private long keptBytes;

	private long sizeInBytes;

	/**
	 * A node whose strings are valid but never generated. If the root then has no value,
	 * the schema is unenforceable and not unsatisfiable.
	 */
	private @Nullable Node unspellable;

	private RuleCompiler(SchemaDocument document, GrammarOptions options) {
		this.options = options;
		this.budget = WorkBudget.current();
		this.maxWork = document.limits().maxWork();
		this.maxBytes = maxWork / STEPS_PER_BYTE_KEPT;
		this.normalizer = new Normalizer(document, budget);
		this.nodes = normalizer.nodes();
		this.objects = new ObjectCompiler(this);
	}

	static CompiledRules compile(SchemaDocument document, GrammarOptions options) {
		try {
			return WorkBudget.runJob(document.limits().maxWork(),
					() -> new RuleCompiler(document, options).compileWithinBudget());
		}
		catch (WorkBudget.ExhaustedException | StackOverflowError ex) {
			throw new SchemaException(Kind.TOO_COMPLEX, "", "",
					"reading its parts and references takes more work than one schema is allowed");
		}
	}

	private CompiledRules compileWithinBudget() {
		try {
			return compile();
		}
		catch (WorkBudget.ExhaustedException | StackOverflowError ex) {
			throw tooComplex("its combinations take more work than one schema is allowed");
		}
	}

	private SchemaException tooComplex(String reason) {
		Origin last = normalizer.lastKeyword();
		return new SchemaException(Kind.TOO_COMPLEX, last.pointer(), last.keyword(), reason);
	}

	private CompiledRules compile() {
		ValueRule root = ruleOf(normalizer.root());
		for (int i = 0; i < rules.size(); i++) {
			fill(rules.get(i));
		}
		List<ValueRule> order = membersFirst(root);
		RuleCosts.settle(order, normalizer::relax, budget);
		if (!root.isSatisfiable() && unspellable != null) {
			throw new SchemaException(Kind.UNENFORCEABLE, nodes.pointerOf(unspellable), "",
					"it allows only strings that are never generated, such as a leap second or a lone surrogate");
		}
		if (!root.isSatisfiable()) {
			throw Contradictions.explain(root, normalizer);
		}
		for (ValueRule rule : rules) {
			if (RuleCosts.isTooLong(rule)) {
				throw new SchemaException(Kind.TOO_COMPLEX, nodes.pointerOf(rule.node), "",
						"its shortest value has more than " + EndingWriter.MAX_VALUE_BYTES + " bytes");
			}
		}
		return new CompiledRules(root, List.copyOf(normalizer.relaxations()), sizeInBytes,
				TextBinder.dependingOnText(order), maxWork, List.copyOf(patterns));
	}

	ValueRule ruleOf(Node node) {
		ValueRule rule = byNode.computeIfAbsent(node, (_) -> {
			List<String> pointers = nodes.pointersToPass(node);
			chargeMemory(BYTES_PER_RULE + 4L * pointers.size());
			rules.add(new ValueRule(node, pointers));
			return rules.getLast();
		});
		members.add(rule);
		return rule;
	}

	/**
	 * Counts memory that the grammar keeps, and charges for it so that it stays bounded.
	 */
	void chargeMemory(long bytes) {
		sizeInBytes += bytes;
		keptBytes += bytes;
		budget.spend(bytes / 3);
		if (keptBytes > maxBytes) {
			throw tooComplex("its grammar takes more memory than one schema is allowed");
		}
	}

	/**
	 * A {@link WordTrie} grows only where it is walked, so a word counts towards the
	 * limit only with its array entry. The size estimate assumes the whole trie.
	 */
	void chargeWords(String[] words) {
		chargeMemory(4L * words.length);
		for (String word : words) {
			budget.spend(word.length() / 4);
			sizeInBytes += 60 + (long) BYTES_PER_CHARACTER * word.length();
		}
	}

	private void fill(ValueRule rule) {
		members = new ArrayList<>();
		membersByRule.put(rule, members);
		Shapes shapes = normalizer.alternativesOf(rule.node,
				options.additionalProperties() == GrammarOptions.AdditionalProperties.CLOSED);
		rule.literals = shapes.literals();
		rule.numbers = new NumberRule[shapes.numbers().size()];
		rule.strings = new StringRule[shapes.strings().size()];
		rule.arrays = new ContainerRule[shapes.arrays().size()];
		rule.objects = new ContainerRule[shapes.objects().size()];
		chargeMemory((long) BYTES_PER_RULE * (rule.arrays.length + rule.objects.length)
				+ (long) BYTES_PER_SCALAR * (rule.numbers.length + rule.strings.length));
		Arrays.setAll(rule.numbers, (i) -> numbers.computeIfAbsent(shapes.numbers().get(i), this::numberRule));
		Arrays.setAll(rule.strings, (i) -> stringRule(shapes.strings().get(i), rule.node));
		Arrays.setAll(rule.arrays, (i) -> arrayRule(shapes.arrays().get(i)));
		KeyOrder keyOrder = new KeyOrder(rule.node, nodes, shapes.objects());
		Arrays.setAll(rule.objects, (i) -> objects.compile(shapes.objects().get(i), keyOrder));
	}

	private NumberRule numberRule(NumberShape shape) {
		budget.spend(100);
		NumberRule rule = NumberRule.of(shape);
		chargeMemory(rule.sizeInBytes());
		return rule;
	}

	void notePattern(Dfa dfa) {
		if (!dfa.acceptsAnything()) {
			patterns.add(dfa);
		}
	}

	private StringRule stringRule(StringShape shape, Node node) {
		try {
			StringRule rule = StringRule.of(shape, budget);
			if (rule.cost() == Cost.NEVER && shape.barredWords().isEmpty()) {
				unspellable = node;
			}
			chargeWords(Objects.requireNonNullElse(shape.words(), shape.barredWords()).toArray(new String[0]));
			if (rule instanceof StringRule.PatternRule pattern) {
				notePattern(pattern.language().dfa());
			}
			sizeInBytes += shape.language().dfa().sizeInBytes();
			return rule;
		}
		catch (BeyondReachException ex) {
			normalizer.relax(new Origin(nodes.pointerOf(node), "format"), ex.reason());
			Origin verbatim = shape.verbatim();
			return (verbatim == null) ? StringRule.ANY
					: new StringRule.UnboundRule(StringRule.ANY, shape.span() != null, verbatim);
		}
	}

	private ArrayRule arrayRule(ArrayShape shape) {
		List<Quota> quotas = new ArrayList<>();
		for (Quota asked : shape.quotas()) {
			quotas.add((asked.max() < shape.max()) ? asked
					: new Quota(asked.from(), asked.item(), asked.min(), Integer.MAX_VALUE, asked.origin()));
			if (quotas.size() > MAX_QUOTAS || ArrayRule.countCombinations(quotas)
					* (ArrayRule.longestNeeded(shape, quotas) + 1) > MAX_COST_TABLE) {
				normalizer.relax(quotas.removeLast().origin(), "there are too many items to count at once");
			}
		}
		ValueRule[][] items = new ValueRule[ArrayRule.positions(shape, quotas) + 1][1 << quotas.size()];
		chargeMemory((24L + 4L * items[0].length) * items.length + (quotas.isEmpty() ? 0
				: 8 * ArrayRule.countCombinations(quotas) * ArrayRule.longestNeeded(shape, quotas)));
		for (int index = 0; index < items.length; index++) {
			for (int counted = 0; counted < items[index].length; counted++) {
				items[index][counted] = ruleOf(
						(index < shape.max()) ? item(shape, quotas, index, counted) : Node.NOTHING);
			}
		}
		return new ArrayRule(shape, quotas, items, Spacing.of(options).separatorLength(), budget);
	}

	/**
	 * What an item must satisfy to count towards exactly the quotas in {@code counted}.
	 * It has to fail the others only if they have a maximum.
	 */
	private Node item(ArrayShape shape, List<Quota> quotas, int index, int counted) {
		Node item = shape.itemAt(index);
		for (int i = 0; i < quotas.size(); i++) {
			Quota quota = quotas.get(i);
			if ((counted & (1 << i)) != 0) {
				item = nodes.and(item, (index < quota.from()) ? Node.NOTHING : quota.item());
			}
			else if (index >= quota.from() && ArrayRule.hasMaximum(quota)) {
				item = nodes.and(item, nodes.not(quota.item()));
			}
		}
		return item;
	}

	/**
	 * The rules in post-order, in which costs take one pass unless there is recursion.
	 */
	private List<ValueRule> membersFirst(ValueRule root) {
		record RuleOnPath(ValueRule rule, Iterator<ValueRule> members) {
		}
		List<ValueRule> order = new ArrayList<>(rules.size());
		Deque<RuleOnPath> path = new ArrayDeque<>();
		path.push(new RuleOnPath(root, requireLive(membersByRule.remove(root)).iterator()));
		while (!path.isEmpty()) {
			if (path.element().members().hasNext()) {
				ValueRule member = path.element().members().next();
				List<ValueRule> unvisited = membersByRule.remove(member);
				if (unvisited != null) {
					path.push(new RuleOnPath(member, unvisited.iterator()));
				}
			}
			else {
				order.add(path.pop().rule());
			}
		}
		return order;
	}

	/**
	 * @param dependingOnText the rules that {@link TextBinder} must copy for each
	 * request, members first
	 * @param maxWork the steps that it may take
	 * @param patterns the automata of its strings and keys
	 */
	record CompiledRules(ValueRule root, List<Relaxation> relaxed, long sizeInBytes, List<ValueRule> dependingOnText,
			long maxWork, List<Dfa> patterns) {
	}

}
