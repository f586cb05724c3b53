package dev.formwork.schema;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.PatternSyntaxException;

import dev.formwork.automaton.Patterns;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaException.Kind;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the keywords of one subschema, in any draft's spelling, into assertions. */
final class KeywordReader {

	private static final int NO_MAXIMUM = Integer.MAX_VALUE;

	/** Room for every double, and little enough that arithmetic stays quick. */
	private static final int MAX_DIGITS = 400;

	/**
	 * The asserting keywords in the order they are applied, each with the draft that
	 * introduced it. References and {@code allOf} come early, so that inherited
	 * properties precede the schema's own. The other combinators come last, when the rest
	 * has already ruled out most of their cases.
	 */
	private static final List<String> ORDER = List.of("""
			type enum const:6 $ref $dynamicRef:2020 $recursiveRef:2019 allOf minimum maximum exclusiveMinimum \
			exclusiveMaximum multipleOf minLength maxLength pattern format x-verbatim prefixItems:2020 items \
			minItems maxItems contains:6 uniqueItems properties patternProperties additionalProperties \
			propertyNames:6 required minProperties maxProperties dependencies dependentRequired:2019 \
			dependentSchemas:2019 anyOf if:7 oneOf not unevaluatedItems:2019 unevaluatedProperties:2019""".split(" ",
			-1));

	/** The types of a {@code response_format} and of a tool. */
	private static final Set<String> WRAPPER_TYPES = Set.of("json_schema", "function");

	private static final Map<String, KnownKeyword> KNOWN = new HashMap<>();

	static {
		for (String entry : ORDER) {
			String[] parts = (entry + ":4").split(":", -1);
			KNOWN.put(parts[0], new KnownKeyword(parts[0], KNOWN.size(), SchemaDraft.valueOf("DRAFT_" + parts[1])));
		}
	}

	private final SchemaReader reader;

	private final Location at;

	private final Map<String, String> scope;

	private final Subschema subschema;

	KeywordReader(SchemaReader reader, Location at, Map<String, String> scope, Subschema subschema) {
		this.reader = reader;
		this.at = at;
		this.scope = scope;
		this.subschema = subschema;
	}

	/** The draft that brought a keyword, or null if it asserts nothing by itself. */
	static @Nullable SchemaDraft firstDraftOf(String keyword) {
		KnownKeyword known = KNOWN.get(keyword);
		return (known == null) ? null : known.since();
	}

	void read() {
		if (at.node.isBoolean()) {
			if (!at.node.booleanValue()) {
				subschema.add("", new Assertion.Types(Set.of()));
			}
			return;
		}
		if (!at.node.isObject()) {
			throw new SchemaException(Kind.INVALID, at.pointer, "", "a schema is a JSON object or a boolean");
		}
		WorkBudget.charge(at.node.size());
		List<KnownKeyword> present = new ArrayList<>();
		boolean referenceOnly = at.draft.ignoresSiblingsOfRef() && at.node.has("$ref");
		for (String name : referenceOnly ? List.of("$ref") : at.node.propertyNames()) {
			KnownKeyword known = KNOWN.get(name);
			if (known != null && at.draft.isAtLeast(known.since())) {
				present.add(known);
			}
		}
		present.sort((a, b) -> a.rank() - b.rank());
		for (KnownKeyword known : present) {
			Assertion assertion = assertion(known.name(), at.node.path(known.name()));
			if (assertion != null) {
				subschema.add(known.name(), assertion);
			}
		}
	}

	private @Nullable Assertion assertion(String name, JsonNode value) {
		return switch (name) {
			case "type" -> new Assertion.Types(types(value));
			case "enum" -> values(name, List.copyOf(array(name).values()));
			case "const" -> values(name, List.of(value));
			case "$ref", "$dynamicRef", "$recursiveRef" ->
				new Assertion.AllOf(List.of(reader.referredTo(name, string(name), at, scope)));
			case "allOf" -> new Assertion.AllOf(schemas(name));
			case "anyOf" -> new Assertion.AnyOf(schemas(name));
			case "oneOf" -> new Assertion.OneOf(schemas(name));
			case "not" -> new Assertion.Not(schema(name));
			case "if" -> new Assertion.Conditional(schema(name), schemaIfPresent("then"), schemaIfPresent("else"));
			case "minimum" -> new Assertion.Limit(new Bound(number(name), isTrue("exclusiveMinimum")), true);
			case "maximum" -> new Assertion.Limit(new Bound(number(name), isTrue("exclusiveMaximum")), false);
			case "exclusiveMinimum", "exclusiveMaximum" -> value.isBoolean() ? null
					: new Assertion.Limit(new Bound(number(name), true), name.equals("exclusiveMinimum"));
			case "multipleOf" -> {
				require(number(name).signum() > 0, name, "it must be greater than 0");
				yield new Assertion.MultipleOf(number(name));
			}
			case "minLength" -> new Assertion.Length(minimum(name), NO_MAXIMUM);
			case "maxLength" -> new Assertion.Length(0, count(name));
			case "pattern" -> new Assertion.Pattern(pattern(name, string(name)));
			case "format" -> Formats.isDefined(string(name)) ? new Assertion.Format(string(name)) : null;
			case KeywordNames.VERBATIM -> flag(name) ? new Assertion.Verbatim() : null;
			case "prefixItems" -> new Assertion.PrefixItems(schemas(name));
			case "items" -> items(value);
			case "minItems" -> new Assertion.ItemCount(minimum(name), NO_MAXIMUM);
			case "maxItems" -> new Assertion.ItemCount(0, count(name));
			case "contains" -> contains();
			case "uniqueItems" -> flag(name) ? new Assertion.UniqueItems() : null;
			case "properties" -> new Assertion.Properties(schemasByName(name));
			case "patternProperties" -> {
				value.propertyNames().forEach((source) -> pattern(name, source));
				yield new Assertion.PatternProperties(schemasByName(name));
			}
			case "additionalProperties" ->
				new Assertion.AdditionalProperties(keysOf("properties"), keysOf("patternProperties"), schema(name));
			case "propertyNames" -> new Assertion.PropertyNames(schema(name));
			case "required" -> new Assertion.Required(names(name, value));
			case "minProperties" -> new Assertion.PropertyCount(minimum(name), NO_MAXIMUM);
			case "maxProperties" -> new Assertion.PropertyCount(0, count(name));
			case "dependencies", "dependentRequired", "dependentSchemas" -> {
				addDependencies(name, value);
				yield null;
			}
			case "unevaluatedItems" -> new Assertion.UnevaluatedItems(subschema, schema(name));
			case "unevaluatedProperties" -> new Assertion.UnevaluatedProperties(subschema, schema(name));
			default -> throw new IllegalStateException("No reader for " + name);
		};
	}

	private Set<JsonType> types(JsonNode value) {
		Set<JsonType> types = EnumSet.noneOf(JsonType.class);
		for (String name : value.isString() ? Set.of(value.stringValue()) : names("type", value)) {
			JsonType named = null;
			for (JsonType type : JsonType.values()) {
				named = type.spelling.equals(name) ? type : named;
			}
			if (named == null) {
				throw invalid("type",
						"\"" + name + "\" is not one of null, boolean, integer, number, string, array, object"
								+ (WRAPPER_TYPES.contains(name)
										? "; this is a wrapper, and only the schema inside it belongs here" : ""));
			}
			types.add(named);
		}
		return types;
	}

	private Assertion values(String name, List<JsonNode> values) {
		WorkBudget.charge(8L * values.size());
		List<Object> scalars = new ArrayList<>();
		List<Subschema> containers = new ArrayList<>();
		for (JsonNode value : values) {
			if (value.isContainer()) {
				containers.add(constant(name, value));
			}
			else {
				scalars.add(value.isNumber() ? decimal(name, value) : JsonValues.of(value));
			}
		}
		return new Assertion.OneOfValues(values, scalars, containers);
	}

	/** A schema that this value alone satisfies, spelled with the other keywords. */
	private Subschema constant(String name, JsonNode value) {
		Subschema constant = reader.newSubschema(at.pointer);
		if (value.isArray()) {
			constant.add(name, new Assertion.Types(Set.of(JsonType.ARRAY)));
			constant.add(name, new Assertion.ItemCount(value.size(), value.size()));
			constant.add(name,
					new Assertion.PrefixItems(value.valueStream().map((item) -> constant(name, item)).toList()));
			constant.add(name, new Assertion.KnownArray(hasDuplicates(value)));
		}
		else if (value.isObject()) {
			Map<String, Subschema> members = new LinkedHashMap<>();
			value.properties().forEach((member) -> members.put(member.getKey(), constant(name, member.getValue())));
			constant.add(name, new Assertion.Types(Set.of(JsonType.OBJECT)));
			constant.add(name, new Assertion.Properties(members));
			constant.add(name, new Assertion.Required(members.keySet()));
			constant.add(name, new Assertion.PropertyCount(0, members.size()));
		}
		else {
			constant.add(name, values(name, List.of(value)));
		}
		return constant;
	}

	private static boolean hasDuplicates(JsonNode array) {
		DistinctValues<Object> items = new DistinctValues<>((_) -> 1);
		return array.size() > 1 && !array.valueStream().map(JsonValues::of).allMatch(items::add);
	}

	private @Nullable Assertion items(JsonNode value) {
		if (!value.isArray()) {
			boolean afterPrefix = at.draft.isAtLeast(SchemaDraft.DRAFT_2020);
			return new Assertion.Items(afterPrefix ? at.node.path("prefixItems").size() : 0, schema("items"));
		}
		subschema.add("items", new Assertion.PrefixItems(schemas("items")));
		if (at.node.has("additionalItems")) {
			subschema.add("additionalItems", new Assertion.Items(value.size(), schema("additionalItems")));
		}
		return null;
	}

	private Assertion contains() {
		boolean counted = at.draft.isAtLeast(SchemaDraft.DRAFT_2019);
		return new Assertion.Contains(schema("contains"),
				(counted && at.node.has("minContains")) ? minimum("minContains") : 1,
				(counted && at.node.has("maxContains")) ? count("maxContains") : NO_MAXIMUM,
				at.draft.isAtLeast(SchemaDraft.DRAFT_2020));
	}

	private void addDependencies(String name, JsonNode value) {
		require(value.isObject(), name, "it must be an object");
		for (String key : value.propertyNames()) {
			boolean listsNames = name.equals("dependencies") ? value.path(key).isArray()
					: name.equals("dependentRequired");
			subschema.add(name, listsNames ? new Assertion.DependentRequired(key, names(name, value.path(key)))
					: new Assertion.DependentSchema(key, reader.subschemaAt(at.member(name).member(key), scope)));
		}
	}

	private Subschema schema(String name) {
		return reader.subschemaAt(at.member(name), scope);
	}

	private @Nullable Subschema schemaIfPresent(String name) {
		return at.node.has(name) ? schema(name) : null;
	}

	private List<Subschema> schemas(String name) {
		int count = array(name).size();
		require(count > 0 || !name.endsWith("Of"), name, "it must have at least one schema");
		Location list = at.member(name);
		List<Subschema> schemas = new ArrayList<>(count);
		for (int i = 0; i < count; i++) {
			schemas.add(reader.subschemaAt(list.item(i), scope));
		}
		return schemas;
	}

	private Map<String, Subschema> schemasByName(String name) {
		Location map = at.member(name);
		require(map.node.isObject(), name, "it must be an object");
		Map<String, Subschema> schemas = new LinkedHashMap<>();
		map.node.propertyNames().forEach((key) -> schemas.put(key, reader.subschemaAt(map.member(key), scope)));
		return schemas;
	}

	private Set<String> keysOf(String name) {
		return new LinkedHashSet<>(at.node.path(name).propertyNames());
	}

	private Set<String> names(String name, JsonNode list) {
		require(list.isArray(), name, "it must be an array of strings");
		WorkBudget.charge((long) WorkBudget.STEPS_PER_ENTRY * list.size());
		Set<String> names = new LinkedHashSet<>();
		for (JsonNode item : list) {
			require(item.isString(), name, "it must be an array of strings");
			names.add(item.stringValue());
		}
		return names;
	}

	private JsonNode array(String name) {
		require(at.node.path(name).isArray(), name, "it must be an array");
		return at.node.path(name);
	}

	private String string(String name) {
		require(at.node.path(name).isString(), name, "it must be a string");
		return at.node.path(name).stringValue();
	}

	private String pattern(String name, String source) {
		try {
			if (!Patterns.isReadable(source, reader.repaired)) {
				throw new SchemaException(Kind.TOO_COMPLEX, JsonValues.pointer(at.pointer, name), name,
						"a pattern is too long to be checked");
			}
			return source;
		}
		catch (PatternSyntaxException ex) {
			throw invalid(name, "not an ECMA-262 pattern: " + ex.getDescription() + " near character " + ex.getIndex());
		}
	}

	private boolean flag(String name) {
		require(at.node.path(name).isBoolean(), name, "it must be true or false");
		return isTrue(name);
	}

	private boolean isTrue(String name) {
		return at.node.path(name).booleanValue(false);
	}

	private BigDecimal number(String name) {
		return decimal(name, at.node.path(name));
	}

	private BigDecimal decimal(String name, JsonNode value) {
		require(value.isNumber(), name, "it must be a number");
		BigDecimal number = value.decimalValue();
		if (number.scale() > MAX_DIGITS || (long) number.precision() - number.scale() > MAX_DIGITS) {
			throw new SchemaException(Kind.TOO_COMPLEX, JsonValues.pointer(at.pointer, name), name,
					"a number has more than " + MAX_DIGITS + " digits on one side of its point");
		}
		return JsonValues.number(number);
	}

	private int count(String name) {
		BigDecimal count = number(name);
		require(count.signum() >= 0 && count.scale() <= 0, name, "it must be a whole number, 0 or more");
		return count.min(BigDecimal.valueOf(NO_MAXIMUM)).intValue();
	}

	private int minimum(String name) {
		return Math.min(count(name), NO_MAXIMUM / 2);
	}

	private void require(boolean holds, String name, String reason) {
		if (!holds) {
			throw invalid(name, reason);
		}
	}

	private SchemaException invalid(String name, String reason) {
		return new SchemaException(Kind.INVALID, JsonValues.pointer(at.pointer, name), name, reason);
	}

	private record KnownKeyword(String name, int rank, SchemaDraft since) {
	}

}
