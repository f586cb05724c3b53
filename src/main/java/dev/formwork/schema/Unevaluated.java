package dev.formwork.schema;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.schema.ObjectShape.Openness;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites {@code unevaluatedProperties} and {@code unevaluatedItems}. What counts as
 * evaluated depends on which branches a value passes, so the context is split into cases
 * in which that is known. In each case, the keyword is an ordinary rule for the remaining
 * members.
 * <p>
 * Take {@code unevaluatedProperties: false} beside an {@code anyOf} whose branches
 * declare {@code a} and {@code b}. The cases are the objects that pass the first branch
 * and have no key but {@code a}, the same for {@code b}, and those that pass both and may
 * have both keys.
 */
final class Unevaluated {

	private static final int MAX_CASES = 256;

	private final Normalizer normalizer;

	private final Nodes nodes;

	private final Intersection intersection;

	private final Map<Subschema, Boolean> evaluating = new HashMap<>();

	Unevaluated(Normalizer normalizer) {
		this.normalizer = normalizer;
		this.nodes = normalizer.nodes;
		this.intersection = normalizer.intersection;
	}

	/**
	 * The values in the context that pass, or else fail, the keyword. For a value that
	 * fails another keyword of the same subschema, the answer is arbitrary.
	 */
	Shapes apply(Shapes context, Keyword keyword, boolean passes) {
		List<Shapes> results = new ArrayList<>();
		if (keyword.assertion() instanceof Assertion.UnevaluatedProperties(var parent, var value)) {
			results.add(passes ? context.withObjects(List.of()) : Shapes.NONE);
			casesOf(Shapes.NONE.withObjects(context.objects()), parent, keyword, passes)
				.forEach((evaluated, values) -> results.add(properties(values, evaluated, value, keyword, passes)));
		}
		else if (keyword.assertion() instanceof Assertion.UnevaluatedItems(var parent, var item)) {
			results.add(passes ? context.withArrays(List.of()) : Shapes.NONE);
			casesOf(Shapes.NONE.withArrays(context.arrays()), parent, keyword, passes)
				.forEach((evaluated, values) -> results.add(items(values, evaluated, item, keyword, passes)));
		}
		return intersection.unionOfCases(context, results);
	}

	private Shapes properties(Shapes context, Evaluated evaluated, Subschema value, Keyword keyword, boolean passes) {
		MemberRules rules = evaluated.everything() ? MemberRules.NONE
				: normalizer.keyLanguages.remaining(evaluated.names(), evaluated.patterns(), value, keyword);
		return passes
				? intersection.andPruned(context, Shapes.NONE.with(ObjectShape.of(rules, Set.of(), Openness.STATED)))
				: normalizer.failing.breaking(context, rules, keyword);
	}

	private Shapes items(Shapes context, Evaluated evaluated, Subschema item, Keyword keyword, boolean passes) {
		Node offending = evaluated.everything() ? Node.NOTHING : nodes.not(nodes.passing(item));
		for (Subschema contained : evaluated.contained()) {
			offending = nodes.and(offending, nodes.not(nodes.passing(contained)));
		}
		return intersection.andPruned(context,
				Shapes.NONE.with(passes
						? ArrayShape.ofItems(Collections.nCopies(evaluated.prefix(), Node.ANYTHING),
								nodes.not(offending))
						: FailingValues.someItem(evaluated.prefix(), offending, keyword)));
	}

	private Map<Evaluated, Shapes> casesOf(Shapes context, Subschema parent, Keyword keyword, boolean passes) {
		return context.isEmpty() ? Map.of()
				: new CaseSplitter(keyword, !passes).subschema(Map.of(Evaluated.NOTHING, context), parent);
	}

	private boolean evaluatesAnything(Subschema subschema) {
		Boolean known = evaluating.get(subschema);
		if (known == null) {
			known = subschema.keywords.stream()
				.map(Keyword::assertion)
				.anyMatch((assertion) -> !Evaluated.by(assertion, true).equals(Evaluated.NOTHING)
						|| !Evaluated.by(assertion, false).equals(Evaluated.NOTHING)
						|| assertion.inPlace().stream().anyMatch(this::evaluatesAnything));
			evaluating.put(subschema, known);
		}
		return known;
	}

	private final class CaseSplitter {

		private final Keyword unevaluated;

		/**
		 * Whether a case must exclude the values that pass branches which it does not
		 * count. That is needed only to fail the keyword. To pass it, counting too few
		 * branches is merely stricter, and another case counts the rest.
		 */
		private final boolean exact;

		CaseSplitter(Keyword unevaluated, boolean exact) {
			this.unevaluated = unevaluated;
			this.exact = exact;
		}

		Map<Evaluated, Shapes> subschema(Map<Evaluated, Shapes> given, Subschema subschema) {
			Map<Evaluated, Shapes> cases = given;
			for (Keyword keyword : subschema.keywords) {
				normalizer.budget.spend(20L * cases.size());
				cases = keyword.equals(unevaluated) ? cases : assertion(cases, keyword.assertion());
			}
			return cases;
		}

		private Map<Evaluated, Shapes> assertion(Map<Evaluated, Shapes> given, Assertion assertion) {
			Map<Evaluated, Shapes> cases = given;
			Map<Evaluated, Shapes> split = new LinkedHashMap<>();
			switch (assertion) {
				case Assertion.Not _ -> {
					return cases;
				}
				case Assertion.AllOf(var parts) -> {
					for (Subschema part : parts) {
						cases = subschema(cases, part);
					}
					return cases;
				}
				case Assertion.AnyOf(var branches) -> {
					for (Subschema branch : branches) {
						cases = evaluatesAnything(branch) ? either(cases, branch, null, null, exact) : cases;
					}
					return cases;
				}
				case Assertion.Conditional(var condition, var then, var otherwise) -> {
					return either(cases, condition, then, otherwise, true);
				}
				case Assertion.OneOf(var branches) ->
					branches.forEach((branch) -> addAll(split, subschema(passing(given, branch), branch)));
				case Assertion.DependentSchema(var key, var schema) -> {
					addAll(split, narrowed(given, ObjectShape.forbidding(key), Shapes.ALL));
					addAll(split, subschema(
							narrowed(given, ObjectShape.requiring(Set.of(key), Node.ANYTHING), Shapes.NONE), schema));
				}
				default -> {
					Evaluated more = Evaluated.by(assertion,
							unevaluated.assertion() instanceof Assertion.UnevaluatedItems);
					given.forEach((evaluated, values) -> add(split, evaluated.and(more), values));
				}
			}
			return split;
		}

		private Map<Evaluated, Shapes> either(Map<Evaluated, Shapes> cases, Subschema condition,
				@Nullable Subschema then, @Nullable Subschema otherwise, boolean ruleOut) {
			Map<Evaluated, Shapes> passed = subschema(passing(cases, condition), condition);
			Map<Evaluated, Shapes> failed = new LinkedHashMap<>();
			cases.forEach((evaluated, values) -> add(failed, evaluated,
					ruleOut ? normalizer.failing.subschema(values, condition) : values));
			Map<Evaluated, Shapes> split = new LinkedHashMap<>((then == null) ? passed : subschema(passed, then));
			addAll(split, (otherwise == null) ? failed : subschema(failed, otherwise));
			return split;
		}

		private Map<Evaluated, Shapes> passing(Map<Evaluated, Shapes> cases, Subschema subschema) {
			return narrowed(cases, normalizer.shapesOf(subschema));
		}

		private Map<Evaluated, Shapes> narrowed(Map<Evaluated, Shapes> cases, ObjectShape objects, Shapes others) {
			return narrowed(cases, others.with(objects));
		}

		private Map<Evaluated, Shapes> narrowed(Map<Evaluated, Shapes> cases, Shapes to) {
			Map<Evaluated, Shapes> narrowed = new LinkedHashMap<>();
			cases.forEach((evaluated, values) -> add(narrowed, evaluated, intersection.andPruned(values, to)));
			return narrowed;
		}

		private void addAll(Map<Evaluated, Shapes> cases, Map<Evaluated, Shapes> more) {
			more.forEach((evaluated, values) -> add(cases, evaluated, values));
		}

		private void add(Map<Evaluated, Shapes> cases, Evaluated evaluated, Shapes values) {
			if (!values.isEmpty()) {
				normalizer.budget.spend(5L + evaluated.names().size() + evaluated.patterns().size());
				cases.merge(evaluated, values, (a, b) -> intersection.unionOfCases(a, List.of(a, b)));
			}
			if (cases.size() > MAX_CASES) {
				throw new BeyondReachException("what is evaluated depends on more than " + MAX_CASES + " cases");
			}
		}

	}

	/** The members, or else the items, that keywords have evaluated. */
	private record Evaluated(boolean everything, Set<String> names, Set<String> patterns, int prefix,
			Set<Subschema> contained) {

		static final Evaluated NOTHING = new Evaluated(false, Set.of(), Set.of(), 0, Set.of());

		static final Evaluated EVERYTHING = new Evaluated(true, Set.of(), Set.of(), 0, Set.of());

		static Evaluated by(Assertion assertion, boolean items) {
			if (items) {
				return switch (assertion) {
					case Assertion.PrefixItems(var prefix) ->
						new Evaluated(false, Set.of(), Set.of(), prefix.size(), Set.of());
					case Assertion.Contains contains when contains.evaluates() ->
						new Evaluated(false, Set.of(), Set.of(), 0, Set.of(contains.item()));
					case Assertion.Items _, Assertion.UnevaluatedItems _ -> EVERYTHING;
					default -> NOTHING;
				};
			}
			return switch (assertion) {
				case Assertion.Properties(var byName) -> new Evaluated(false, byName.keySet(), Set.of(), 0, Set.of());
				case Assertion.PatternProperties(var byPattern) ->
					new Evaluated(false, Set.of(), byPattern.keySet(), 0, Set.of());
				case Assertion.AdditionalProperties _, Assertion.UnevaluatedProperties _ -> EVERYTHING;
				default -> NOTHING;
			};
		}

		Evaluated and(Evaluated other) {
			return (everything || other.everything) ? EVERYTHING
					: new Evaluated(false, Sets.union(names, other.names), Sets.union(patterns, other.patterns),
							Math.max(prefix, other.prefix), Sets.union(contained, other.contained));
		}

	}

}
