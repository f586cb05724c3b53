package dev.formwork.schema;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a keyword asserts, whichever draft spelled it. A missing maximum is
 * {@link Integer#MAX_VALUE}.
 */
sealed interface Assertion {

	record Types(Set<JsonType> types) implements Assertion {
	}

	/**
	 * {@code enum} or {@code const}.
	 *
	 * @param containers for each array and object among the values, a schema of it alone
	 */
	record OneOfValues(List<JsonNode> source, List<Object> scalars, List<Subschema> containers) implements Assertion {
	}

	/**
	 * Whether a constant array has duplicates. Its other assertions imply that, but this
	 * lets {@code uniqueItems} be decided without comparing items.
	 */
	record KnownArray(boolean hasDuplicates) implements Assertion {
	}

	record Limit(Bound bound, boolean lower) implements Assertion {
	}

	record MultipleOf(BigDecimal step) implements Assertion {
	}

	record Length(int min, int max) implements Assertion {
	}

	record Pattern(String source) implements Assertion {
	}

	record Format(String name) implements Assertion {
	}

	/** {@code x-verbatim}. */
	record Verbatim() implements Assertion {
	}

	record PrefixItems(List<Subschema> items) implements Assertion {
	}

	record Items(int from, Subschema item) implements Assertion {
	}

	record ItemCount(int min, int max) implements Assertion {
	}

	/**
	 * {@code contains}, with its counts.
	 *
	 * @param evaluates whether the matches count as evaluated, as they do from 2020-12
	 */
	record Contains(Subschema item, int min, int max, boolean evaluates) implements Assertion {
	}

	record UniqueItems() implements Assertion {
	}

	record Properties(Map<String, Subschema> byName) implements Assertion {
	}

	record PatternProperties(Map<String, Subschema> byPattern) implements Assertion {
	}

	record AdditionalProperties(Set<String> names, Set<String> patterns, Subschema value) implements Assertion {
	}

	record PropertyNames(Subschema name) implements Assertion {
	}

	record Required(Set<String> names) implements Assertion {
	}

	record PropertyCount(int min, int max) implements Assertion {
	}

	record DependentRequired(String key, Set<String> names) implements Assertion {
	}

	record DependentSchema(String key, Subschema schema) implements Assertion {
	}

	/** {@code allOf}, or a reference. */
	record AllOf(List<Subschema> parts) implements Assertion {
	}

	record AnyOf(List<Subschema> branches) implements Assertion {
	}

	record OneOf(List<Subschema> branches) implements Assertion {
	}

	record Not(Subschema schema) implements Assertion {
	}

	record Conditional(Subschema condition, @Nullable Subschema then,
			@Nullable Subschema otherwise) implements Assertion {
	}

	record UnevaluatedItems(Subschema parent, Subschema item) implements Assertion {
	}

	record UnevaluatedProperties(Subschema parent, Subschema value) implements Assertion {
	}

	/** The subschemas that this applies to the same value, not to a part of it. */
	default List<Subschema> inPlace() {
		return switch (this) {
			case AllOf(var parts) -> parts;
			case AnyOf(var branches) -> branches;
			case OneOf(var branches) -> branches;
			case Not(var schema) -> List.of(schema);
			case DependentSchema(var _, var schema) -> List.of(schema);
			case Conditional(var condition, var then, var otherwise) ->
				List.of(condition, (then == null) ? condition : then, (otherwise == null) ? condition : otherwise);
			default -> List.of();
		};
	}

}
