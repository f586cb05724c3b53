package dev.formwork.generation.prompt;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.StringNode;

/**
 * A schema written much like a TypeScript type, which has the shape of the answer and
 * about half the tokens:
 *
 * <pre>
 * {"name": string, "age"?: integer (at least 0), "pets": [Pet, ...]}
 * Pet = {"kind": "cat" | "dog", "young": [Pet, ...] | null}
 * </pre>
 *
 * @param hasNullable whether some key may be {@code null}
 * @param hasOptional whether some key may be left out
 */
record SchemaOutline(String text, boolean hasNullable, boolean hasOptional) {

	/** Empty if the schema says something that an outline cannot, such as {@code if}. */
	static Optional<SchemaOutline> of(JsonNode schema) {
		return new Writer(schema).write();
	}

	private static final class Writer {

		private static final Set<String> UNSAYABLE = Set.of("not", "if", "dependencies", "dependentRequired",
				"dependentSchemas", "patternProperties", "contains", "unevaluatedItems", "$dynamicRef",
				"$recursiveRef");

		private static final Pattern DEFINITION = Pattern.compile("#/(?:\\$defs|definitions)/([^/%]+)");

		private static final String ROOT = "#";

		private static final String ROOT_NAME = "Answer";

		private static final String ANY = "any";

		private static final String NULL = "null";

		/** Each level copies the text of those below it. */
		private static final int DEEPEST = 32;

		private final JsonNode root;

		/** A definition that is used once is written in its place. */
		private final Map<String, Long> uses;

		/** The count of uses misses those under a key that is itself named $ref. */
		private final Set<String> inlined = new HashSet<>();

		private final Set<String> named = new HashSet<>();

		private final SequencedSet<String> unwritten = new LinkedHashSet<>();

		private int depth;

		private boolean saysAll = true;

		private boolean hasNullable;

		private boolean hasOptional;

		Writer(JsonNode root) {
			this.root = root;
			this.uses = root.findValues("$ref")
				.stream()
				.collect(Collectors.groupingBy((reference) -> reference.stringValue(""), Collectors.counting()));
		}

		Optional<SchemaOutline> write() {
			// A title of one word is a class's name, which small models copy into values.
			String title = this.root.path("title").stringValue("");
			StringBuilder text = new StringBuilder(described(this.root, title.contains(" ") ? "" : title));
			while (!this.unwritten.isEmpty()) {
				String reference = this.unwritten.removeFirst();
				String name = nameOf(reference);
				text.append('\n').append(name).append(" = ").append(described(target(reference), name));
			}
			String outline = (this.named.contains(ROOT) ? ROOT_NAME + " = " : "") + text;
			return this.saysAll ? Optional.of(new SchemaOutline(outline, this.hasNullable, this.hasOptional))
					: Optional.empty();
		}

		private String described(JsonNode schema, String name) {
			return String.join(" | ", alternatives(schema)) + comment(schema, name);
		}

		/** The members of the union that a schema is; most have one. */
		private List<String> alternatives(JsonNode schema) {
			if (!schema.isObject()) {
				return List.of(schema.booleanValue(true) ? ANY : "never");
			}
			// An $id changes what the references below it mean.
			this.saysAll &= this.depth < DEEPEST && schema.propertyNames().stream().noneMatch(UNSAYABLE::contains)
					&& (this.depth == 0 || !schema.has("$id"));
			if (!this.saysAll) {
				return List.of(ANY);
			}
			this.depth++;
			List<List<String>> parts = new ArrayList<>(List.of(ownAlternatives(schema)));
			if (schema.has("$ref")) {
				parts.add(referenced(schema.path("$ref").stringValue("")));
			}
			schema.path("allOf").forEach((part) -> parts.add(branch(part, "")));
			for (String union : List.of("anyOf", "oneOf")) {
				parts.add(schema.path(union).valueStream().flatMap((one) -> branch(one, "").stream()).toList());
			}
			this.depth--;
			parts.removeIf((part) -> part.isEmpty() || part.equals(List.of(ANY)));
			List<String> all = (parts.size() == 1) ? parts.getFirst() : List
				.of(parts.isEmpty() ? ANY : parts.stream().map(Writer::grouped).collect(Collectors.joining(" & ")));
			return bounded(all, Bounds.inWords(schema));
		}

		/** A schema's alternatives within a larger union, with its comment. */
		private List<String> branch(JsonNode schema, String name) {
			List<String> alternatives = new ArrayList<>(alternatives(schema));
			String comment = comment(schema, name);
			alternatives.set(alternatives.size() - 1, alternatives.getLast() + comment);
			return alternatives;
		}

		/** The bounds follow the last alternative that is not null. */
		private static List<String> bounded(List<String> alternatives, String bounds) {
			List<String> all = new ArrayList<>(alternatives);
			int last = Math.max(0, all.size() - (all.getLast().equals(NULL) ? 2 : 1));
			all.set(last, all.get(last) + (bounds.isEmpty() ? "" : " (" + bounds + ")"));
			return all;
		}

		private static String grouped(List<String> alternatives) {
			return (alternatives.size() == 1) ? alternatives.getFirst() : "(" + String.join(" | ", alternatives) + ")";
		}

		private List<String> referenced(String reference) {
			if (!reference.equals(ROOT)
					&& (!DEFINITION.matcher(reference).matches() || target(reference).isMissingNode())) {
				this.saysAll = false;
				return List.of();
			}
			if (!reference.equals(ROOT) && this.uses.getOrDefault(reference, 0L) == 1 && this.inlined.add(reference)) {
				return branch(target(reference), nameOf(reference));
			}
			if (this.named.add(reference) && !reference.equals(ROOT)) {
				this.unwritten.add(reference);
			}
			return List.of(nameOf(reference));
		}

		private JsonNode target(String reference) {
			return this.root.at(reference.substring(1));
		}

		private static String nameOf(String reference) {
			Matcher definition = DEFINITION.matcher(reference);
			return definition.matches() ? definition.group(1) : ROOT_NAME;
		}

		private List<String> ownAlternatives(JsonNode schema) {
			if (schema.has("const")) {
				return List.of(schema.get("const").toString());
			}
			if (schema.has("enum")) {
				return schema.get("enum").valueStream().map(JsonNode::toString).toList();
			}
			JsonNode type = schema.path("type");
			Stream<String> types = type.isArray() ? type.valueStream().map((one) -> one.stringValue(ANY))
					: Stream.of(type.stringValue(impliedType(schema)));
			return types.distinct().map((one) -> switch (one) {
				case "object" -> object(schema);
				case "array" -> array(schema);
				default -> one;
			}).toList();
		}

		private static String impliedType(JsonNode schema) {
			if (schema.has("properties") || schema.has("required") || schema.path("additionalProperties").isObject()) {
				return "object";
			}
			return (schema.has("items") || schema.has("prefixItems")) ? "array" : ANY;
		}

		private String object(JsonNode schema) {
			Set<String> required = schema.path("required")
				.valueStream()
				.map((key) -> key.stringValue(""))
				.collect(Collectors.toCollection(LinkedHashSet::new));
			List<String> members = new ArrayList<>();
			schema.path("properties")
				.forEachEntry((key, value) -> members.add(member(key, value, required.remove(key))));
			required.forEach((key) -> members.add(StringNode.valueOf(key) + ": " + ANY));
			JsonNode others = schema.has("additionalProperties") ? schema.get("additionalProperties")
					: schema.path("unevaluatedProperties");
			if (others.isObject() || others.booleanValue(false) || schema.has("propertyNames")) {
				String key = schema.has("propertyNames") ? described(schema.get("propertyNames"), "") : "string";
				members.add("[key: " + key + "]: " + described(others, ""));
			}
			return members.isEmpty() ? "object" : "{" + String.join(", ", members) + "}";
		}

		/**
		 * A key that may be null is not marked optional: one way to decline is enough.
		 */
		private String member(String key, JsonNode schema, boolean required) {
			List<String> alternatives = alternatives(schema);
			boolean nullable = alternatives.stream().anyMatch((one) -> one.equals(NULL) || one.startsWith(NULL + " "));
			boolean optional = !required && !nullable;
			this.hasNullable |= nullable;
			this.hasOptional |= optional;
			return StringNode.valueOf(key) + (optional ? "?: " : ": ") + String.join(" | ", alternatives)
					+ comment(schema, key);
		}

		private String array(JsonNode schema) {
			boolean isOldTuple = schema.path("items").isArray();
			List<String> items = new ArrayList<>();
			schema.path(isOldTuple ? "items" : "prefixItems").forEach((item) -> items.add(described(item, "")));
			JsonNode rest = schema.path(isOldTuple ? "additionalItems" : "items");
			if (rest.isObject() || (items.isEmpty() && rest.booleanValue(true))) {
				items.add(described(rest, "") + ", ...");
			}
			return "[" + String.join(", ", items) + "]";
		}

		/**
		 * What the schema's author says about a value.
		 * @param name its key or its definition's name, which a title often only repeats
		 */
		private static String comment(JsonNode schema, String name) {
			String title = schema.path("title").stringValue("");
			JsonNode fallback = schema.path("default");
			String examples = schema.path("examples")
				.valueStream()
				.map(JsonNode::toString)
				.collect(Collectors.joining(", "));
			String comment = Stream
				.of(letters(title).equals(letters(name)) ? "" : title, schema.path("description").stringValue(""),
						examples.isEmpty() ? "" : "such as " + examples,
						(fallback.isMissingNode() || fallback.isNull()) ? "" : "by default " + fallback)
				.filter((note) -> !note.isBlank())
				.map(String::strip)
				.collect(Collectors.joining("; "));
			return comment.isEmpty() ? "" : " /* " + comment + " */";
		}

		private static String letters(String name) {
			return name.replace("_", "").replace("-", "").replace(" ", "").toLowerCase(Locale.ROOT);
		}

	}

	/**
	 * The keywords that narrow a type, in words. {@code x-verbatim} is left to the
	 * grammar, since the default model extracts less when it is told of it.
	 */
	private static final class Bounds {

		private static final List<Map.Entry<String, String>> PHRASES = List.of(Map.entry("format", "%s"),
				Map.entry("pattern", "matching /%s/"), Map.entry("minimum", "at least %s"),
				Map.entry("exclusiveMinimum", "more than %s"), Map.entry("maximum", "at most %s"),
				Map.entry("exclusiveMaximum", "less than %s"), Map.entry("multipleOf", "a multiple of %s"),
				Map.entry("minLength", "at least %s characters"), Map.entry("maxLength", "at most %s characters"),
				Map.entry("minItems", "at least %s items"), Map.entry("maxItems", "at most %s items"),
				Map.entry("uniqueItems", "no repeats"), Map.entry("minProperties", "at least %s keys"),
				Map.entry("maxProperties", "at most %s keys"));

		/** In draft 4, these are flags on the inclusive bounds. */
		private static final Map<String, String> EXCLUSIVE = Map.of("exclusiveMinimum", "minimum", "exclusiveMaximum",
				"maximum");

		static String inWords(JsonNode schema) {
			List<String> words = new ArrayList<>();
			for (Map.Entry<String, String> phrase : PHRASES) {
				JsonNode value = valueOf(phrase.getKey(), schema);
				if (!value.isMissingNode() && value.booleanValue(true)) {
					words.add(phrase.getValue().formatted(value.isString() ? value.stringValue() : value));
				}
			}
			return String.join(", ", words);
		}

		private static JsonNode valueOf(String keyword, JsonNode schema) {
			for (Map.Entry<String, String> flag : EXCLUSIVE.entrySet()) {
				if (schema.path(flag.getKey()).booleanValue(false)) {
					if (keyword.equals(flag.getKey())) {
						return schema.path(flag.getValue());
					}
					if (keyword.equals(flag.getValue())) {
						return MissingNode.getInstance();
					}
				}
			}
			return schema.path(keyword);
		}

	}

}
