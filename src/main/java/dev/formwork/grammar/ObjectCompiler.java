package dev.formwork.grammar;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.schema.MemberRules;
import dev.formwork.schema.Node;
import dev.formwork.schema.Nodes;
import dev.formwork.schema.ObjectShape;
import dev.formwork.schema.ObjectShape.Breach;
import org.jspecify.annotations.Nullable;

/** Makes the rule for one object shape. */
final class ObjectCompiler {

	/** Finding the cost of finishing an object takes time exponential in its breaches. */
	private static final int MAX_BREACHES = 10;

	private static final int MAX_MINIMUM_WITH_BREACHES = 32;

	private static final int MAX_VALUES_PER_KEY = 128;

	private static final int BYTES_PER_KEY = 100;

	private final RuleCompiler compiler;

	private final Nodes nodes;

	private final KeyPartition partition;

	ObjectCompiler(RuleCompiler compiler) {
		this.compiler = compiler;
		this.nodes = compiler.normalizer.nodes();
		this.partition = new KeyPartition(compiler.normalizer, compiler.budget);
	}

	ObjectRule compile(ObjectShape shape, KeyOrder keyOrder) {
		List<Breach> breaches = new ArrayList<>(shape.breaches());
		while (true) {
			try {
				if (!breaches.isEmpty()
						&& (breaches.size() > MAX_BREACHES || shape.min() > MAX_MINIMUM_WITH_BREACHES)) {
					throw tooManyBreaches();
				}
				return compile(shape, keyOrder, breaches);
			}
			catch (BeyondReachException ex) {
				compiler.normalizer.relax(breaches.removeLast().origin(), ex.reason());
			}
		}
	}

	private static BeyondReachException tooManyBreaches() {
		return new BeyondReachException("an object would have to fail too many subschemas at once");
	}

	/**
	 * @throws BeyondReachException if the breaches are too much, so that the caller can
	 * drop one and try again
	 */
	private ObjectRule compile(ObjectShape shape, KeyOrder keyOrder, List<Breach> breaches) {
		String[] sorted = WordTrie.sorted(shape.members().named().keySet());
		WordTrie names = WordTrie.of(sorted);
		compiler.chargeWords(sorted);
		PropertyOrder asked = compiler.options.propertyOrder();
		int[] order = (asked == PropertyOrder.SCHEMA) ? KeyOrder.ofAll(shape, names) : null;
		int[] sequence = (asked == PropertyOrder.FLEXIBLE) ? keyOrder.ofRequired(shape, names) : new int[0];
		int[] positions = new int[sorted.length];
		for (int position = 0; order != null && position < order.length; position++) {
			positions[order[position]] = position;
		}
		List<KeyPartition.KeySubset> parts = partition.of(shape.members(), breaches);
		List<ObjectRule.Key> keys = new ArrayList<>(sorted.length + parts.size());
		int beyondKeys = sorted.length + parts.size();
		for (String name : sorted) {
			keys.add(new ObjectRule.Name(1 + JsonChars.spelledLength(name, 0),
					values(shape.valueOf(name), breaches, (rules) -> rules.valueFor(name, nodes)),
					positions[keys.size()], implied(name, shape, names, beyondKeys)));
		}
		for (KeyPartition.KeySubset part : parts) {
			Dfa dfa = part.keys();
			int size = part.size();
			for (int i = 0; size != Dfa.NEVER && i < sorted.length; i++) {
				size -= dfa.matches(sorted[i]) ? 1 : 0;
			}
			compiler.notePattern(dfa);
			keys.add(new ObjectRule.KeyClass(2 + dfa.shortest(0, 0),
					(size == 0) ? List.of()
							: values(part.valueUnder(shape.members(), nodes), breaches,
									(rules) -> part.valueUnder(rules, nodes)),
					Language.of(dfa), size, part.isDeclaredBy(shape.members())));
		}
		ObjectRule rule = new ObjectRule(shape, names, keys.toArray(new ObjectRule.Key[0]), order, sequence,
				breaches.size(), Spacing.of(compiler.options).separatorLength(), compiler.budget);
		rule.closed = shape.openness() == ObjectShape.Openness.SILENT
				&& compiler.options.additionalProperties() == GrammarOptions.AdditionalProperties.CLOSED;
		return rule;
	}

	/**
	 * The ways to write a key's value: one for each set of breaches that a single value
	 * can satisfy together.
	 */
	private List<ObjectRule.ValueOption> values(Node value, List<Breach> breaches,
			Function<MemberRules, Node> demanded) {
		compiler.chargeMemory(BYTES_PER_KEY);
		if (breaches.isEmpty()) {
			return List.of(new ObjectRule.ValueOption(compiler.ruleOf(value), 0));
		}
		Map<Node, Integer> breached = new LinkedHashMap<>(Map.of(value, 0));
		for (int i = 0; i < breaches.size(); i++) {
			Node broken = nodes.not(demanded.apply(breaches.get(i).rules()));
			for (Map.Entry<Node, Integer> earlier : new LinkedHashMap<>(breached).entrySet()) {
				Node both = compiler.normalizer.narrowed(earlier.getKey(), broken);
				if (both != Node.NOTHING) {
					breached.merge(both, earlier.getValue() | 1 << i, (a, b) -> a | b);
				}
			}
			if (breached.size() > MAX_VALUES_PER_KEY) {
				throw tooManyBreaches();
			}
		}
		compiler.chargeMemory(30L * breached.size());
		return breached.entrySet()
			.stream()
			.map((entry) -> new ObjectRule.ValueOption(compiler.ruleOf(entry.getKey()), entry.getValue()))
			.toList();
	}

	/**
	 * The keys that must come with a name, directly or through others; null if none.
	 * @param beyondKeys the number to use for a name that cannot be spelled
	 */
	private @Nullable BitSet implied(String name, ObjectShape shape, WordTrie names, int beyondKeys) {
		if (!shape.implied().containsKey(name)) {
			return null;
		}
		BitSet implied = new BitSet();
		Deque<String> unvisited = new ArrayDeque<>(List.of(name));
		while (!unvisited.isEmpty()) {
			for (String next : shape.implied().getOrDefault(unvisited.pop(), Set.of())) {
				compiler.budget.spend(5);
				int key = (names.indexOf(next) < 0) ? beyondKeys : names.indexOf(next);
				if (!implied.get(key)) {
					implied.set(key);
					unvisited.push(next);
				}
			}
		}
		return implied;
	}

}
