package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.Automata;
import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.MemberRules;
import dev.formwork.schema.MemberRules.KeyRule;
import dev.formwork.schema.Node;
import dev.formwork.schema.Nodes;
import dev.formwork.schema.Normalizer;
import dev.formwork.schema.ObjectShape.Breach;

/**
 * Divides the keys that an object does not name into classes, so that the same rules
 * apply to all keys of a class. The patterns {@code ^a} and {@code z$} make four: keys
 * that match both, only the first, only the second, and neither. Each class is an
 * automaton, found by intersection and difference.
 */
final class KeyPartition {

	private static final int MAX_PARTS = 300;

	private static final List<KeySubset> UNDIVIDED = List.of(new KeySubset(Dfa.ANYTHING, Set.of()));

	private final Normalizer normalizer;

	private final WorkBudget budget;

	private final Map<List<Dfa>, List<Dfa>> halves = new HashMap<>();

	KeyPartition(Normalizer normalizer, WorkBudget budget) {
		this.normalizer = normalizer;
		this.budget = budget;
	}

	/**
	 * The classes of the keys that are not forbidden.
	 * @throws BeyondReachException if the breaches make too many classes. A rule of
	 * {@code members} that does so is relaxed instead.
	 */
	List<KeySubset> of(MemberRules members, List<Breach> breaches) {
		List<KeySubset> parts = UNDIVIDED;
		// Forbidden keys go first, so that the other rules have less to divide.
		for (boolean forbidding : new boolean[] { true, false }) {
			for (KeyRule rule : members.others()) {
				try {
					parts = ((rule.value() == Node.NOTHING) == forbidding) ? divide(parts, rule.keys(), forbidding)
							: parts;
				}
				catch (BeyondReachException ex) {
					normalizer.relax(rule.origin(), ex.reason());
				}
			}
		}
		for (Breach breach : breaches) {
			for (KeyRule rule : breach.rules().others()) {
				parts = divide(parts, rule.keys(), false);
			}
		}
		return parts;
	}

	private List<KeySubset> divide(List<KeySubset> parts, Dfa keys, boolean dropMatching) {
		List<KeySubset> divided = new ArrayList<>();
		for (KeySubset part : parts) {
			budget.spend(10L + part.matched().size());
			List<Dfa> both = halves.computeIfAbsent(List.of(part.keys(), keys), (_) -> List
				.of(Automata.intersection(part.keys(), keys, budget), Automata.difference(part.keys(), keys, budget)));
			if (!both.getFirst().isEmpty() && !dropMatching) {
				Set<Dfa> matched = new HashSet<>(part.matched());
				matched.add(keys);
				divided.add(new KeySubset(both.getFirst(), matched));
			}
			if (!both.getLast().isEmpty()) {
				divided.add(new KeySubset(both.getLast(), part.matched()));
			}
		}
		if (divided.size() > MAX_PARTS) {
			throw new BeyondReachException("its key patterns overlap in more than " + MAX_PARTS + " ways");
		}
		return divided;
	}

	/**
	 * One class of keys.
	 *
	 * @param matched the languages of the rules that match all of these keys; the other
	 * rules match none of them
	 */
	record KeySubset(Dfa keys, Set<Dfa> matched) {

		int size() {
			return keys.acceptsAnything() ? Dfa.NEVER : keys.countStrings();
		}

		Node valueUnder(MemberRules rules, Nodes nodes) {
			Node value = Node.ANYTHING;
			for (KeyRule rule : rules.others()) {
				value = matched.contains(rule.keys()) ? nodes.and(value, rule.value()) : value;
			}
			return value;
		}

		boolean isDeclaredBy(MemberRules rules) {
			return !matched.isEmpty()
					&& rules.others().stream().anyMatch((rule) -> rule.declares() && matched.contains(rule.keys()));
		}

	}

}
