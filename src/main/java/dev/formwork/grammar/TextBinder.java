package dev.formwork.grammar;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.RuleCompiler.CompiledRules;
import dev.formwork.grammar.StringRule.UnboundRule;
import dev.formwork.schema.Origin;
import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaException.Kind;

/**
 * Makes one request's rules from the cached rules of a schema that has
 * {@code x-verbatim}.
 * <p>
 * The text decides more than which strings may come. If it has no e-mail address, a key
 * that needs one must not be offered, nor an object that requires that key. So the rules
 * that lead to such a string are copied, their strings are bound to the text, and their
 * costs are found again. The other rules are shared, and nothing is written to a cached
 * one.
 */
final class TextBinder {

	private static final int BYTES_PER_RULE = 200;

	private static final int BYTES_PER_MEMBER = 100;

	private final CompiledRules cached;

	private final QuotableText text;

	private final TokenIndex index;

	private final WorkBudget budget = WorkBudget.current();

	private final Map<ValueRule, ValueRule> copies = new HashMap<>();

	private final Set<Relaxation> relaxed;

	private long sizeInBytes;

	private TextBinder(CompiledRules cached, QuotableText text, TokenIndex index) {
		this.cached = cached;
		this.text = text;
		this.index = index;
		this.relaxed = new LinkedHashSet<>(cached.relaxed());
	}

	/** Those of the rules whose values depend on the text, in the same order. */
	static List<ValueRule> dependingOnText(List<ValueRule> rules) {
		Deque<ValueRule> unvisited = new ArrayDeque<>();
		rules.stream().filter((rule) -> unboundIn(rule).isPresent()).forEach(unvisited::add);
		if (unvisited.isEmpty()) {
			return List.of();
		}
		Map<ValueRule, List<ValueRule>> containers = new HashMap<>();
		for (ValueRule rule : rules) {
			membersOf(rule).forEach((member) -> containers.computeIfAbsent(member, (_) -> new ArrayList<>()).add(rule));
		}
		Set<ValueRule> found = new HashSet<>(unvisited);
		while (!unvisited.isEmpty()) {
			containers.getOrDefault(unvisited.remove(), List.of()).stream().filter(found::add).forEach(unvisited::add);
		}
		return rules.stream().filter(found::contains).toList();
	}

	/**
	 * @return rules whose size counts only what this call has added to the heap
	 * @throws SchemaException if the text leaves the schema no value, or takes too much
	 * work
	 */
	static CompiledRules bind(CompiledRules cached, QuotableText text, TokenIndex index) {
		try {
			return WorkBudget.runJob(cached.maxWork(), () -> new TextBinder(cached, text, index).bind());
		}
		catch (WorkBudget.ExhaustedException | StackOverflowError ex) {
			throw refusal(Kind.TOO_COMPLEX, firstOrigin(cached.dependingOnText()),
					"finding its spans in these messages takes more work than one schema is allowed");
		}
	}

	private CompiledRules bind() {
		long textBytes = text.sizeInBytes();
		List<ValueRule> originals = cached.dependingOnText();
		originals.forEach((rule) -> copies.put(rule, new ValueRule(rule.node, rule.schemaPointers)));
		originals.forEach(this::fillCopy);
		List<ValueRule> bound = originals.stream().map(this::copyOf).toList();
		RuleCosts.settle(bound, (origin, why) -> relaxed.add(new Relaxation(origin.pointer(), origin.keyword(), why)),
				budget);
		ValueRule root = copyOf(cached.root());
		if (!root.isSatisfiable()) {
			throw explainNoValue();
		}
		if (bound.stream().anyMatch(RuleCosts::isTooLong)) {
			throw refusal(Kind.TOO_COMPLEX, firstOrigin(originals),
					"with these messages, its shortest value has more than " + EndingWriter.MAX_VALUE_BYTES + " bytes");
		}
		return new CompiledRules(root, List.copyOf(relaxed), sizeInBytes + text.sizeInBytes() - textBytes, List.of(),
				cached.maxWork(), List.of());
	}

	private ValueRule copyOf(ValueRule rule) {
		return copies.getOrDefault(rule, rule);
	}

	private void fillCopy(ValueRule rule) {
		long bytes = BYTES_PER_RULE + BYTES_PER_MEMBER * (membersOf(rule).count() + rule.strings.length);
		budget.spend(bytes / 3);
		sizeInBytes += bytes;
		ValueRule copy = copyOf(rule);
		copy.literals = rule.literals;
		copy.numbers = rule.numbers;
		copy.strings = Arrays.stream(rule.strings).map(this::bound).toArray(StringRule[]::new);
		copy.arrays = copiesOf(rule.arrays);
		copy.objects = copiesOf(rule.objects);
	}

	private StringRule bound(StringRule string) {
		if (!(string instanceof UnboundRule unbound)) {
			return string;
		}
		StringRule bound = unbound.boundTo(text, index);
		sizeInBytes += (bound instanceof StringRule.WordRule words) ? (long) BYTES_PER_MEMBER * words.trie().to : 0;
		return bound;
	}

	private ContainerRule[] copiesOf(ContainerRule[] containers) {
		return Arrays.stream(containers)
			.map((container) -> container.withMembers(this::copyOf, budget))
			.toArray(ContainerRule[]::new);
	}

	/** Descends from the root through the rules that the text has left with no value. */
	private SchemaException explainNoValue() {
		Set<ValueRule> visited = new HashSet<>();
		Deque<ValueRule> unvisited = new ArrayDeque<>(List.of(cached.root()));
		while (!unvisited.isEmpty()) {
			ValueRule rule = unvisited.remove();
			if (visited.add(rule) && rule.isSatisfiable() && !copyOf(rule).isSatisfiable()) {
				Optional<UnboundRule> string = unboundIn(rule);
				if (string.isPresent()) {
					return refusal(Kind.UNSATISFIABLE, string.get().origin(), string.get().isSpan()
							? "no span of a user message or a tool result satisfies the keywords that apply with it"
							: "the value must not be a span of a user message or a tool result, and each that it allows is one");
				}
				containersOf(rule).flatMap(ContainerRule::neededMembers).forEach(unvisited::add);
			}
		}
		return refusal(Kind.UNSATISFIABLE, firstOrigin(cached.dependingOnText()),
				"the user messages and tool results have too few different spans that satisfy it");
	}

	private static Origin firstOrigin(List<ValueRule> rules) {
		return rules.stream().flatMap((rule) -> unboundIn(rule).stream()).findFirst().orElseThrow().origin();
	}

	private static SchemaException refusal(Kind kind, Origin origin, String reason) {
		return new SchemaException(kind, origin.pointer(), origin.keyword(), reason);
	}

	private static Optional<UnboundRule> unboundIn(ValueRule rule) {
		return Arrays.stream(rule.strings)
			.filter(UnboundRule.class::isInstance)
			.map(UnboundRule.class::cast)
			.findFirst();
	}

	private static Stream<ValueRule> membersOf(ValueRule rule) {
		return containersOf(rule).flatMap(ContainerRule::members);
	}

	private static Stream<ContainerRule> containersOf(ValueRule rule) {
		return Stream.concat(Arrays.stream(rule.arrays), Arrays.stream(rule.objects));
	}

}
