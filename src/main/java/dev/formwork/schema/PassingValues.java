package dev.formwork.schema;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.schema.ObjectShape.Openness;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a context to the values that satisfy a keyword. A simple keyword becomes a
 * shape, which is intersected with the context. A combinator becomes a union of cases:
 * {@code if}, for example, gives the values that pass it and {@code then}, and those that
 * fail it and pass {@code else}.
 */
final class PassingValues {

	/** Up to this many parts or branches, the simple quadratic method is quicker. */
	private static final int FEW = 16;

	private final Normalizer normalizer;

	private final Nodes nodes;

	private final Intersection intersection;

	private final KeyLanguages keys;

	PassingValues(Normalizer normalizer) {
		this.normalizer = normalizer;
		this.nodes = normalizer.nodes;
		this.intersection = normalizer.intersection;
		this.keys = normalizer.keyLanguages;
	}

	Shapes keyword(Shapes context, Keyword keyword) {
		return switch (keyword.assertion()) {
			case Assertion.AllOf(var parts) -> allOf(context, parts);
			case Assertion.AnyOf(var branches) -> anyOf(context, branches);
			case Assertion.OneOf(var branches) -> oneOf(context, branches, keyword);
			case Assertion.Not(var schema) -> normalizer.failing.subschema(context, schema);
			case Assertion.Conditional(var _, var then, var otherwise) when then == null && otherwise == null ->
				context;
			case Assertion.Conditional(var condition, var then, var otherwise) ->
				intersection.unionOfCases(context, List.of(passIfPresent(normalizer.pass(context, condition), then),
						passIfPresent(normalizer.failing.subschema(context, condition), otherwise)));
			case Assertion.DependentSchema(var key, var schema) ->
				intersection
					.unionOfCases(context,
							List.of(intersection.andPruned(context, Shapes.ALL.with(ObjectShape.forbidding(key))),
									passIfPresent(
											intersection.andPruned(context,
													Shapes.NONE
														.with(ObjectShape.requiring(Set.of(key), Node.ANYTHING))),
											schema)));
			case Assertion.UnevaluatedItems _, Assertion.UnevaluatedProperties _ ->
				normalizer.unevaluated.apply(context, keyword, true);
			default ->
				context.isAffectedBy(keyword.assertion()) ? intersection.and(context, shapesOf(keyword)) : context;
		};
	}

	private Shapes shapesOf(Keyword keyword) {
		Shapes all = Shapes.ALL;
		return switch (keyword.assertion()) {
			case Assertion.Types(var types) -> Shapes.ofTypes(types);
			case Assertion.OneOfValues(var _, var scalars, var containers) -> {
				List<Shapes> values = new ArrayList<>(List.of(Shapes.ofScalars(scalars, true)));
				containers.forEach((container) -> values.add(normalizer.shapesOf(container)));
				yield containers.isEmpty() ? values.getFirst() : Shapes.union(values);
			}
			case Assertion.Limit(var bound, boolean lower) ->
				all.with(lower ? NumberShape.between(bound, null) : NumberShape.between(null, bound));
			case Assertion.MultipleOf(var step) -> all.with(NumberShape.multiplesOf(step, true));
			case Assertion.Length(int min, int max) -> all.with(StringShape.of(new Language(Dfa.ANYTHING, min, max)));
			case Assertion.Pattern(var source) -> all.with(StringShape.of(keys.pattern(source)));
			case Assertion.Format(var name) -> all.with(Formats.shapeOf(name));
			case Assertion.Verbatim() -> all.with(StringShape.ofSpans(keyword.origin()));
			case Assertion.PrefixItems(var items) ->
				all.with(ArrayShape.ofItems(items.stream().map(nodes::passing).toList(), Node.ANYTHING));
			case Assertion.Items(int from, var item) ->
				all.with(ArrayShape.ofItems(Collections.nCopies(from, Node.ANYTHING), nodes.passing(item)));
			case Assertion.ItemCount(int min, int max) -> all.with(ArrayShape.ofSize(min, max));
			case Assertion.Contains(var item, int min, int max, var _) ->
				all.with(ArrayShape.of(new ArrayShape.Quota(0, nodes.passing(item), min, max, keyword.origin())));
			case Assertion.UniqueItems() -> all.with(ArrayShape.ofDuplicates(keyword.origin(), null, null));
			case Assertion.KnownArray(boolean duplicates) -> all.with(ArrayShape.ofDuplicates(null, null, duplicates));
			case Assertion.Properties(var byName) ->
				all.with(ObjectShape.of(keys.properties(byName), byName.keySet(), Openness.SILENT));
			case Assertion.PatternProperties(var byPattern) ->
				all.with(ObjectShape.of(keys.patternProperties(byPattern, keyword), Set.of(), Openness.UNDECLARED));
			case Assertion.AdditionalProperties(var names, var patterns, var value) ->
				all.with(ObjectShape.of(keys.remaining(names, patterns, value, keyword), Set.of(), Openness.STATED));
			case Assertion.PropertyNames(var name) ->
				all.with(ObjectShape.of(keys.propertyNames(name, true, keyword), Set.of(), Openness.STATED));
			case Assertion.Required(var names) -> all.with(ObjectShape.requiring(names, Node.ANYTHING));
			case Assertion.PropertyCount(int min, int max) -> all.with(ObjectShape.ofSize(min, max));
			case Assertion.DependentRequired(var key, var names) -> all.with(ObjectShape.implying(key, names));
			default -> throw new IllegalArgumentException("A combinator: " + keyword.name());
		};
	}

	private Shapes passIfPresent(Shapes context, @Nullable Subschema subschema) {
		return (subschema == null || context.isEmpty()) ? context : normalizer.pass(context, subschema);
	}

	/**
	 * Each intersection copies its result so far, so a long list is intersected by
	 * halves. A list with unions is not: without the context to prune them, their cases
	 * would multiply.
	 */
	private Shapes allOf(Shapes context, List<Subschema> parts) {
		if (parts.size() > FEW && parts.stream().allMatch((part) -> normalizer.shapesOf(part).hasNoUnion())) {
			int half = parts.size() / 2;
			return intersection.and(allOf(context, parts.subList(0, half)),
					allOf(Shapes.ALL, parts.subList(half, parts.size())));
		}
		Shapes shapes = context;
		for (Subschema part : parts) {
			shapes = normalizer.pass(shapes, part);
		}
		return shapes;
	}

	private Shapes anyOf(Shapes context, List<Subschema> branches) {
		return intersection.and(context, Shapes.union(branches.stream().map(normalizer::shapesOf).toList()));
	}

	private Shapes oneOf(Shapes context, List<Subschema> branches, Keyword keyword) {
		try {
			List<Shapes> cases = new ArrayList<>();
			BranchIndex index = (branches.size() > FEW) ? new BranchIndex(normalizer, branches) : null;
			for (int i = 0; i < branches.size(); i++) {
				cases.add(only(context, branches, i, index));
			}
			return intersection.unionOfCases(context, cases);
		}
		catch (BeyondReachException ex) {
			normalizer.relax(keyword.origin(), "its branches overlap, and " + ex.reason());
			return anyOf(context, branches);
		}
	}

	/** The values in the context that pass this branch and no other. */
	private Shapes only(Shapes context, List<Subschema> branches, int own, @Nullable BranchIndex index) {
		Shapes only = intersection.andPruned(context, normalizer.shapesOf(branches.get(own)));
		// A branch without a type allows every other type, so the index cannot place it
		// at first. Failing one other branch usually removes those, so ask again after
		// the first two.
		NavigableSet<Integer> overlapping = null;
		for (int other = 0; other < branches.size() && !only.isEmpty();) {
			only = (other == own) ? only : normalizer.failing.subschema(only, branches.get(other));
			overlapping = (index != null && other < 2) ? index.mayOverlap(only) : overlapping;
			other = (overlapping == null) ? other + 1
					: Objects.requireNonNullElse(overlapping.higher(other), branches.size());
		}
		return only;
	}

}
