package dev.formwork.schema;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.Automata;
import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.Patterns;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.MemberRules.KeyRule;

/** Turns the keywords that select members by key into {@link MemberRules}. */
final class KeyLanguages {

	private final Normalizer normalizer;

	private final WorkBudget budget;

	private final Map<String, Language> patterns = new HashMap<>();

	private final Map<Set<String>, Dfa> unmatched = new HashMap<>();

	KeyLanguages(Normalizer normalizer) {
		this.normalizer = normalizer;
		this.budget = normalizer.budget;
	}

	/** The language of a pattern, charged to the budget once. */
	Language pattern(String source) {
		return patterns.computeIfAbsent(source, (_) -> Patterns.compile(source, budget));
	}

	MemberRules properties(Map<String, Subschema> byName) {
		budget.spend((long) WorkBudget.STEPS_PER_ENTRY * byName.size());
		Map<String, Node> named = new LinkedHashMap<>();
		byName.forEach((name, value) -> named.put(name, normalizer.nodes.passing(value)));
		return new MemberRules(named, Set.of());
	}

	MemberRules patternProperties(Map<String, Subschema> byPattern, Keyword keyword) {
		Set<KeyRule> rules = new LinkedHashSet<>();
		byPattern.forEach((source, value) -> rules
			.add(new KeyRule(pattern(source).toDfa(budget), normalizer.nodes.passing(value), true, keyword.origin())));
		return new MemberRules(Map.of(), rules);
	}

	/**
	 * A rule for the keys that are not among the names and match none of the patterns.
	 */
	MemberRules remaining(Set<String> names, Set<String> sources, Subschema value, Keyword keyword) {
		Node node = normalizer.nodes.passing(value);
		if (node == Node.ANYTHING) {
			return MemberRules.NONE;
		}
		Dfa keys = unmatched.computeIfAbsent(sources, (_) -> {
			Dfa rest = Dfa.ANYTHING;
			for (String source : sources) {
				rest = Automata.difference(rest, pattern(source).toDfa(budget), budget);
			}
			return rest;
		});
		return new MemberRules(MemberRules.naming(names, Node.ANYTHING).named(),
				Set.of(new KeyRule(keys, node, false, keyword.origin())));
	}

	/**
	 * A rule that forbids the keys which fail {@code name}.
	 * @param toBeKept true if the objects to be generated must keep the rule, false if
	 * they must break it
	 */
	MemberRules propertyNames(Subschema name, boolean toBeKept, Keyword keyword) {
		Node passing = normalizer.nodes.passing(name);
		// A relaxation can only widen what is expanded, so expand the side that will be
		// generated.
		Shapes generated = normalizer.expandIfPossible(toBeKept ? passing : normalizer.nodes.not(passing));
		if (generated == null) {
			throw new BeyondReachException("the names refer back to the schema that they are part of");
		}
		Dfa others = Dfa.ANYTHING;
		for (StringShape shape : generated.strings()) {
			Origin verbatim = shape.verbatim();
			if (verbatim != null) {
				normalizer.relax(verbatim, "the masks hold values to the text, but not keys");
			}
			others = Automata.difference(others, shape.toDfa(budget), budget);
		}
		Dfa forbidden = toBeKept ? others : Automata.complement(others, budget);
		return new MemberRules(Map.of(), Set.of(new KeyRule(forbidden, Node.NOTHING, false, keyword.origin())));
	}

}
