package dev.formwork.schema;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;

import dev.formwork.automaton.Automata;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.schema.ArrayShape.Quota;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a context to the values that fail a keyword, or a subschema.
 * <p>
 * By De Morgan's laws, a value fails a subschema if it fails any one keyword, so the
 * result is a union with a case for each. The values that fail {@code {type: string,
 * minLength: 3}} are those of other types, and the strings of at most two characters.
 */
final class FailingValues {

	private static final int NO_MAXIMUM = Integer.MAX_VALUE;

	private final Normalizer normalizer;

	private final Nodes nodes;

	private final Intersection intersection;

	private final KeyLanguages keys;

	FailingValues(Normalizer normalizer) {
		this.normalizer = normalizer;
		this.nodes = normalizer.nodes;
		this.intersection = normalizer.intersection;
		this.keys = normalizer.keyLanguages;
	}

	/** An alternative that shares no value with the subschema stays whole. */
	Shapes subschema(Shapes context, Subschema subschema) {
		if (context.isEmpty()) {
			return context;
		}
		Intersection.Division division = intersection.divide(context, normalizer.shapesOf(subschema));
		if (division.overlapping().isEmpty()) {
			return context;
		}
		List<Shapes> cases = new ArrayList<>(List.of(division.disjoint()));
		for (Keyword keyword : subschema.keywords) {
			cases.add(normalizer.apply(keyword, division.overlapping(), false));
		}
		return intersection.unionOfCases(context, cases);
	}

	Shapes keyword(Shapes context, Keyword keyword) {
		if (!context.isAffectedBy(keyword.assertion())) {
			return Shapes.NONE;
		}
		return switch (keyword.assertion()) {
			case Assertion.OneOfValues(var _, var scalars, var containers) ->
				failingAll(intersection.and(context, Shapes.ofScalars(scalars, false)), containers);
			case Assertion.AllOf(var parts) ->
				intersection.unionOfCases(context, parts.stream().map((part) -> subschema(context, part)).toList());
			case Assertion.AnyOf(var branches) -> failingAll(context, branches);
			case Assertion.OneOf(var branches) -> noneOrSeveral(context, branches);
			case Assertion.Not(var schema) -> normalizer.pass(context, schema);
			case Assertion.Conditional(var condition, var then, var otherwise) -> intersection.unionOfCases(context,
					List.of((then == null) ? Shapes.NONE : subschema(normalizer.pass(context, condition), then),
							(otherwise == null) ? Shapes.NONE : failingAll(context, List.of(condition, otherwise))));
			case Assertion.DependentSchema(var key, var schema) -> subschema(having(context, key), schema);
			case Assertion.DependentRequired(var key, var names) -> lackingOne(having(context, key), names);
			case Assertion.Required(var names) -> lackingOne(context, names);
			case Assertion.Properties(var byName) -> breaking(context, keys.properties(byName), keyword);
			case Assertion.PatternProperties(var byPattern) ->
				breaking(context, keys.patternProperties(byPattern, keyword), keyword);
			case Assertion.AdditionalProperties(var names, var patterns, var value) ->
				breaking(context, keys.remaining(names, patterns, value, keyword), keyword);
			case Assertion.PropertyNames(var name) ->
				breaking(context, keys.propertyNames(name, false, keyword), keyword);
			case Assertion.UnevaluatedItems _, Assertion.UnevaluatedProperties _ ->
				normalizer.unevaluated.apply(context, keyword, false);
			default -> intersection.andPruned(context, shapesOf(keyword));
		};
	}

	private Shapes shapesOf(Keyword keyword) {
		Shapes none = Shapes.NONE;
		return switch (keyword.assertion()) {
			case Assertion.Types(var types) -> otherTypes(types);
			case Assertion.Limit(var bound, boolean lower) -> {
				Bound opposite = new Bound(bound.value(), !bound.exclusive());
				yield none.with(lower ? NumberShape.between(null, opposite) : NumberShape.between(opposite, null));
			}
			case Assertion.MultipleOf(var step) -> none.with(NumberShape.multiplesOf(step, false));
			case Assertion.Length(int min, int max) -> outside(StringShape.of(new Language(Dfa.ANYTHING, min, max)));
			case Assertion.Pattern(var source) -> outside(StringShape.of(keys.pattern(source)));
			case Assertion.Format(var name) -> outside(Formats.shapeOf(name));
			case Assertion.Verbatim() -> none.with(StringShape.exceptSpans(keyword.origin()));
			case Assertion.PrefixItems(var items) -> {
				List<ArrayShape> cases = new ArrayList<>();
				for (int i = 0; i < items.size(); i++) {
					normalizer.budget.spend(2L * i);
					List<Node> prefix = new ArrayList<>(Collections.nCopies(i, Node.ANYTHING));
					prefix.add(nodes.not(nodes.passing(items.get(i))));
					cases.add(
							ArrayShape.ofItems(prefix, Node.ANYTHING).and(ArrayShape.ofSize(i + 1, NO_MAXIMUM), nodes));
				}
				yield none.withArrays(cases);
			}
			case Assertion.Items(int from, var item) ->
				none.with(someItem(from, nodes.not(nodes.passing(item)), keyword));
			case Assertion.ItemCount(int min, int max) -> none.withArrays(outside(min, max, ArrayShape::ofSize));
			case Assertion.Contains(var item, int min, int max, var _) -> none.withArrays(outside(min, max,
					(least, most) -> (most == 0) ? ArrayShape.ofItems(List.of(), nodes.not(nodes.passing(item)))
							: ArrayShape.of(new Quota(0, nodes.passing(item), least, most, keyword.origin()))));
			case Assertion.UniqueItems() -> none.with(ArrayShape.ofDuplicates(null, keyword.origin(), null));
			case Assertion.KnownArray _ -> none;
			case Assertion.PropertyCount(int min, int max) -> none.withObjects(outside(min, max, ObjectShape::ofSize));
			default -> throw new IllegalArgumentException("A combinator: " + keyword.name());
		};
	}

	static ArrayShape someItem(int from, Node item, Keyword keyword) {
		return (item == Node.ANYTHING) ? ArrayShape.ofSize(from + 1, NO_MAXIMUM)
				: ArrayShape.of(new Quota(from, item, 1, NO_MAXIMUM, keyword.origin()));
	}

	private static Shapes otherTypes(Set<JsonType> types) {
		Shapes own = Shapes.ofTypes(types);
		Shapes all = Shapes.ALL;
		return new Shapes(all.literals() & ~own.literals(),
				types.contains(JsonType.NUMBER) ? List.of()
						: types.contains(JsonType.INTEGER) ? List.of(NumberShape.multiplesOf(BigDecimal.ONE, false))
								: all.numbers(),
				own.strings().isEmpty() ? all.strings() : List.of(), own.arrays().isEmpty() ? all.arrays() : List.of(),
				own.objects().isEmpty() ? all.objects() : List.of());
	}

	private Shapes outside(StringShape shape) {
		Language language = shape.language();
		List<StringShape> cases = outside(language.min(), language.max(),
				(min, max) -> StringShape.of(new Language(Dfa.ANYTHING, min, max)));
		Dfa unmatched = Automata.complement(language.dfa(), normalizer.budget);
		if (!unmatched.isEmpty()) {
			cases.add(StringShape.of(Language.of(unmatched)));
		}
		return Shapes.NONE.withStrings(cases);
	}

	private static <T> List<T> outside(int min, int max, Sized<T> shape) {
		List<T> cases = new ArrayList<>();
		if (min > 0) {
			cases.add(shape.between(0, min - 1));
		}
		if (max < NO_MAXIMUM) {
			cases.add(shape.between(Math.min(max + 1, NO_MAXIMUM / 2), NO_MAXIMUM));
		}
		return cases;
	}

	private Shapes failingAll(Shapes context, List<Subschema> subschemas) {
		Shapes shapes = context;
		for (Subschema subschema : subschemas) {
			shapes = subschema(shapes, subschema);
		}
		return shapes;
	}

	private Shapes noneOrSeveral(Shapes context, List<Subschema> branches) {
		List<Shapes> cases = new ArrayList<>(List.of(failingAll(context, branches)));
		for (int first = 0; first < branches.size(); first++) {
			Shapes one = normalizer.pass(context, branches.get(first));
			for (int second = first + 1; second < branches.size() && !one.isEmpty(); second++) {
				Shapes other = normalizer.shapesOf(branches.get(second));
				cases.add(intersection.andPruned(intersection.divide(one, other).overlapping(), other));
			}
		}
		return intersection.unionOfCases(context, cases);
	}

	private Shapes having(Shapes context, String key) {
		return intersection.andPruned(context, Shapes.NONE.with(ObjectShape.requiring(Set.of(key), Node.ANYTHING)));
	}

	private Shapes lackingOne(Shapes context, Collection<String> names) {
		return intersection.andPruned(context,
				Shapes.NONE.withObjects(names.stream().map(ObjectShape::forbidding).toList()));
	}

	/**
	 * The objects with a member that breaks the rules. Where several members could, the
	 * result is one shape with a {@link ObjectShape.Breach}, and not a case for each key.
	 * Intersecting shapes multiplies their cases, but only adds up their breaches.
	 */
	Shapes breaking(Shapes context, MemberRules rules, Keyword keyword) {
		List<Shapes> cases = new ArrayList<>();
		for (ObjectShape shape : context.objects()) {
			ObjectShape demand = demandOn(shape, rules, keyword);
			if (demand != null) {
				cases.add(intersection.andPruned(Shapes.NONE.with(shape), Shapes.NONE.with(demand)));
			}
		}
		return intersection.unionOfCases(context, cases);
	}

	private @Nullable ObjectShape demandOn(ObjectShape shape, MemberRules rules, Keyword keyword) {
		List<String> breakable = new ArrayList<>();
		Set<String> names = rules.others().isEmpty() ? rules.named().keySet()
				: Sets.union(rules.named().keySet(), shape.members().named().keySet());
		for (String name : names) {
			normalizer.budget.spend(5);
			Node broken = nodes.not(rules.valueFor(name, nodes));
			if (!normalizer.emptiness.isProvedEmpty(nodes.and(shape.members().valueFor(name, nodes), broken))) {
				breakable.add(name);
			}
		}
		boolean namedOnly = rules.others().stream().allMatch((rule) -> cannotBeBroken(rule, shape));
		if (namedOnly && breakable.size() <= 1) {
			return breakable.isEmpty() ? null : ObjectShape.requiring(Set.of(breakable.getFirst()),
					nodes.not(rules.valueFor(breakable.getFirst(), nodes)));
		}
		return ObjectShape.of(new ObjectShape.Breach(rules, keyword.origin()));
	}

	private boolean cannotBeBroken(MemberRules.KeyRule rule, ObjectShape shape) {
		return rule.keys().isEmpty() || rule.value() == Node.ANYTHING
				|| shape.members()
					.others()
					.stream()
					.anyMatch((own) -> (own.keys().acceptsAnything() || own.keys().equals(rule.keys()))
							&& normalizer.emptiness.isProvedEmpty(nodes.and(own.value(), nodes.not(rule.value()))));
	}

	private interface Sized<T> {

		T between(int min, int max);

	}

}
