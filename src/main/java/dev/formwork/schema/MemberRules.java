package dev.formwork.schema;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.WorkBudget;

/**
 * What the value under each key of an object must satisfy.
 *
 * @param named the whole requirement for each of these keys; {@code others} does not
 * apply to them
 * @param others for any other key, every rule that matches it applies
 */
public record MemberRules(Map<String, Node> named, Set<KeyRule> others) {

	static final MemberRules NONE = new MemberRules(Map.of(), Set.of());

	static MemberRules naming(Collection<String> names, Node value) {
		WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * names.size());
		Map<String, Node> named = new LinkedHashMap<>();
		names.forEach((name) -> named.put(name, value));
		return new MemberRules(named, Set.of());
	}

	public Node valueFor(String key, Nodes nodes) {
		Node value = named.get(key);
		if (value == null) {
			value = Node.ANYTHING;
			for (KeyRule rule : others) {
				WorkBudget.charge(1 + key.length() / 8);
				value = rule.keys().matches(key) ? nodes.and(value, rule.value()) : value;
			}
		}
		return value;
	}

	/** Each side resolves a key by its own rules before the two are intersected. */
	MemberRules and(MemberRules other, Nodes nodes) {
		if (other.isVacuous() || isVacuous()) {
			return isVacuous() ? other : this;
		}
		WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * Math.max(named.size(), other.named.size()));
		Map<String, Node> both = new LinkedHashMap<>();
		named.forEach((key, value) -> both.put(key, nodes.and(value, other.valueFor(key, nodes))));
		other.named.forEach((key, value) -> both.computeIfAbsent(key, (_) -> nodes.and(valueFor(key, nodes), value)));
		return new MemberRules(both, Sets.union(others, other.others));
	}

	private boolean isVacuous() {
		return named.isEmpty() && others.isEmpty();
	}

	/**
	 * What the values under some keys must satisfy.
	 *
	 * @param declares whether it offers these keys, as {@code patternProperties} does
	 */
	public record KeyRule(Dfa keys, Node value, boolean declares, Origin origin) {
	}

}
