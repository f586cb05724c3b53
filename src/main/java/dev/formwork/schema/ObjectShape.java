package dev.formwork.schema;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;

/**
 * A set of objects. Every key that any component mentions is named in {@code members}.
 *
 * @param max {@link Integer#MAX_VALUE} if there is none
 * @param implied for a key, the keys that must come with it
 * @param breaches for each of them, some member must break its rules
 * @param declared the keys of {@code properties}, in order
 */
public record ObjectShape(MemberRules members, Set<String> required, int min, int max, Map<String, Set<String>> implied,
		Set<Breach> breaches, Set<String> declared, Openness openness) {

	public static final ObjectShape ANY = ofSize(0, Integer.MAX_VALUE);

	static ObjectShape ofSize(int min, int max) {
		return new ObjectShape(MemberRules.NONE, Set.of(), min, max, Map.of(), Set.of(), Set.of(), Openness.UNDECLARED);
	}

	static ObjectShape of(MemberRules members, Set<String> declared, Openness openness) {
		return new ObjectShape(members, Set.of(), 0, Integer.MAX_VALUE, Map.of(), Set.of(), declared, openness);
	}

	static ObjectShape requiring(Set<String> names, Node value) {
		return new ObjectShape(MemberRules.naming(names, value), names, 0, Integer.MAX_VALUE, Map.of(), Set.of(),
				Set.of(), Openness.UNDECLARED);
	}

	static ObjectShape forbidding(String name) {
		return of(MemberRules.naming(Set.of(name), Node.NOTHING), Set.of(), Openness.UNDECLARED);
	}

	static ObjectShape implying(String key, Set<String> names) {
		return new ObjectShape(MemberRules.naming(Sets.union(Set.of(key), names), Node.ANYTHING), Set.of(), 0,
				Integer.MAX_VALUE, Map.of(key, names), Set.of(), Set.of(), Openness.UNDECLARED);
	}

	static ObjectShape of(Breach breach) {
		return new ObjectShape(MemberRules.naming(breach.rules().named().keySet(), Node.ANYTHING), Set.of(), 0,
				Integer.MAX_VALUE, Map.of(), Set.of(breach), Set.of(), Openness.UNDECLARED);
	}

	ObjectShape and(ObjectShape other, Nodes nodes) {
		Map<String, Set<String>> bothImplied = implied;
		if (!other.implied.isEmpty()) {
			WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * (implied.size() + other.implied.size()));
			Map<String, Set<String>> merged = new LinkedHashMap<>(implied);
			other.implied.forEach((key, names) -> merged.merge(key, names, Sets::union));
			bothImplied = merged;
		}
		int bothMin = Math.max(min, other.min);
		int bothMax = Math.min(max, other.max);
		return new ObjectShape(members.and(other.members, nodes), Sets.union(required, other.required), bothMin,
				bothMax, bothImplied, Sets.union(breaches, other.breaches), Sets.union(declared, other.declared),
				(openness.compareTo(other.openness) > 0) ? openness : other.openness);
	}

	ObjectShape withoutImplications() {
		return new ObjectShape(members, required, min, max, Map.of(), breaches, declared, openness);
	}

	public Node valueOf(String name) {
		return members.named().getOrDefault(name, Node.ANYTHING);
	}

	/** Whether it needs more members than it allows. */
	boolean contradictsItself() {
		return Math.max(min, required.size()) > max;
	}

	/**
	 * What the schema says about keys that it does not name. In an intersection, the
	 * later constant prevails.
	 */
	public enum Openness {

		/** It has no {@code properties}. */
		UNDECLARED,

		/** It has {@code properties} and says nothing of other keys. */
		SILENT,

		STATED

	}

	/**
	 * A demand that at least one member breaks these rules. It comes from negating a
	 * keyword such as {@code properties}: an object fails {@code {a: A, b: B}} if
	 * {@code a} fails A or {@code b} fails B.
	 */
	public record Breach(MemberRules rules, Origin origin) {
	}

}
