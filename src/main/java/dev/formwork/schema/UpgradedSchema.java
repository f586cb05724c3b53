package dev.formwork.schema;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes subschemas back as draft 2020-12, so that a validator reads older spellings and
 * repaired references as the grammar does. Where that renames keywords, the
 * {@code $comment} beside them has the names that were written.
 */
final class UpgradedSchema {

	private static final Set<String> RENAMED = Set.of("const", "additionalItems", "dependencies");

	private UpgradedSchema() {
	}

	static JsonNode of(List<Subschema> subschemas) {
		ObjectNode root = reference(subschemas.getFirst());
		ObjectNode definitions = root.putObject("$defs");
		for (Subschema subschema : subschemas) {
			ObjectNode definition = definitions.putObject(Integer.toString(subschema.id));
			subschema.keywords.forEach((keyword) -> write(keyword.assertion(), definition));
			List<String> renamed = subschema.keywords.stream()
				.map(Keyword::name)
				.filter(RENAMED::contains)
				.distinct()
				.toList();
			if (!renamed.isEmpty()) {
				definition.put("$comment", String.join(" ", renamed));
			}
		}
		return root;
	}

	private static void write(Assertion assertion, ObjectNode out) {
		switch (assertion) {
			case Assertion.Types(var types) when types.isEmpty() -> out.withArrayProperty("allOf").add(false);
			case Assertion.Types(var types) ->
				strings(out.putArray("type"), types.stream().map((type) -> type.spelling).toList());
			case Assertion.OneOfValues(var source, var _, var _) ->
				(out.has("enum") ? out.withArrayProperty("allOf").addObject() : out).putArray("enum").addAll(source);
			case Assertion.Limit(var bound, boolean lower) -> out.withArrayProperty("allOf")
				.addObject()
				.put(bound.exclusive() ? (lower ? "exclusiveMinimum" : "exclusiveMaximum")
						: (lower ? "minimum" : "maximum"), bound.value());
			case Assertion.MultipleOf(var step) -> out.put("multipleOf", step);
			case Assertion.Length(int min, int max) -> range(out, "Length", min, max);
			case Assertion.ItemCount(int min, int max) -> range(out, "Items", min, max);
			case Assertion.PropertyCount(int min, int max) -> range(out, "Properties", min, max);
			case Assertion.Pattern(var source) -> out.put("pattern", source);
			case Assertion.Format(var name) -> out.put("format", name);
			case Assertion.Verbatim() -> out.put(KeywordNames.VERBATIM, true);
			case Assertion.PrefixItems(var items) when items.isEmpty() -> {
			}
			case Assertion.PrefixItems(var items) -> references(out.putArray("prefixItems"), items);
			case Assertion.Items(var _, var item) -> out.set("items", reference(item));
			case Assertion.Contains(var item, int min, int max, boolean evaluates) -> {
				ObjectNode holder = evaluates ? out
						: out.withArrayProperty("allOf").addObject().putObject("not").putObject("not");
				range(holder.put("minContains", min).set("contains", reference(item)), "Contains", min, max);
			}
			case Assertion.UniqueItems() -> out.put("uniqueItems", true);
			case Assertion.Properties(var byName) -> references(out.putObject("properties"), byName);
			case Assertion.PatternProperties(var byPattern) ->
				references(out.putObject("patternProperties"), byPattern);
			case Assertion.AdditionalProperties(var _, var _, var value) ->
				out.set("additionalProperties", reference(value));
			case Assertion.PropertyNames(var name) -> out.set("propertyNames", reference(name));
			case Assertion.Required(var names) -> strings(out.putArray("required"), names);
			case Assertion.DependentRequired(var key, var names) ->
				strings(out.withObjectProperty("dependentRequired").withArrayProperty(key), names);
			case Assertion.DependentSchema(var key, var schema) ->
				out.withArrayProperty("allOf").addObject().putObject("dependentSchemas").set(key, reference(schema));
			case Assertion.AllOf(var parts) -> references(out.withArrayProperty("allOf"), parts);
			case Assertion.AnyOf(var branches) -> references(out.putArray("anyOf"), branches);
			case Assertion.OneOf(var branches) -> references(out.putArray("oneOf"), branches);
			case Assertion.Not(var schema) -> out.set("not", reference(schema));
			case Assertion.Conditional(var condition, var then, var otherwise) -> {
				out.set("if", reference(condition));
				out.set("then", (then == null) ? out.objectNode() : reference(then));
				out.set("else", (otherwise == null) ? out.objectNode() : reference(otherwise));
			}
			case Assertion.UnevaluatedItems(var _, var item) -> out.set("unevaluatedItems", reference(item));
			case Assertion.UnevaluatedProperties(var _, var value) ->
				out.set("unevaluatedProperties", reference(value));
			case Assertion.KnownArray _ -> {
			}
		}
	}

	private static void range(ObjectNode out, String noun, int min, int max) {
		if (min > 0) {
			out.put("min" + noun, min);
		}
		if (max < Integer.MAX_VALUE) {
			out.put("max" + noun, max);
		}
	}

	private static void strings(ArrayNode out, Collection<String> strings) {
		strings.forEach(out::add);
	}

	private static void references(ArrayNode out, List<Subschema> subschemas) {
		subschemas.forEach((subschema) -> out.add(reference(subschema)));
	}

	private static void references(ObjectNode out, Map<String, Subschema> subschemas) {
		subschemas.forEach((key, subschema) -> out.set(key, reference(subschema)));
	}

	private static ObjectNode reference(Subschema subschema) {
		return JsonNodeFactory.instance.objectNode().put("$ref", "#/$defs/" + subschema.id);
	}

}
