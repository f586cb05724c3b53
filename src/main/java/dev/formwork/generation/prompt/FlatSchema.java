package dev.formwork.generation.prompt;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A tool's parameters for a template that prints only each one's own {@code type},
 * {@code enum}, {@code items} and {@code properties}. References are inlined and unions
 * merged, so Pydantic's {@code anyOf: [{$ref: Unit}, {type: null}]} becomes a nullable
 * string with Unit's values. The result may allow more than the schema does. It is only
 * shown, and the mask follows the schema itself.
 */
final class FlatSchema {

	private static final int MOST_NESTED_REFERENCES = 8;

	/**
	 * Inlining can double a schema at each level, so it stops after so many characters.
	 */
	private static final int MOST_INLINED = 50_000;

	private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

	private final JsonNode root;

	private final List<String> openReferences = new ArrayList<>(List.of("#"));

	private int inlined;

	private FlatSchema(JsonNode root) {
		this.root = root;
	}

	static JsonNode of(JsonNode schema) {
		return new FlatSchema(schema).flatten(schema);
	}

	private ObjectNode flatten(JsonNode schema) {
		ObjectNode flat = NODES.objectNode();
		schema.forEachEntry((keyword, value) -> {
			switch (keyword) {
				case "$ref", "$defs", "definitions", "allOf", "anyOf", "oneOf" -> {
				}
				case "properties" ->
					value.forEachEntry((key, member) -> flat.withObjectProperty(keyword).set(key, flatten(member)));
				case "items" -> flat.set(keyword, flatten(value));
				case "const" -> flat.putArray("enum").add(value);
				default -> flat.set(keyword, value);
			}
		});
		if (schema.path("$ref").isString()) {
			addTo(flat, inline(schema.get("$ref").stringValue()));
		}
		schema.path("allOf").forEach((part) -> addTo(flat, flatten(part)));
		for (String union : List.of("anyOf", "oneOf")) {
			if (!schema.path(union).isEmpty()) {
				addTo(flat, unite(schema.get(union).valueStream().map(this::flatten).toList()));
			}
		}
		setTypes(flat, typesOf(flat));
		if (flat.has("enum") && flat.has("default") && !flat.get("default").isString()) {
			// gpt-oss's template fails on an enum whose default is no string.
			flat.put("default", flat.get("default").toString());
		}
		return flat;
	}

	/** Where a reference recurs, or there is no more room, only its type is shown. */
	private ObjectNode inline(String reference) {
		JsonNode target = reference.startsWith("#/") ? this.root.at(reference.substring(1))
				: reference.equals("#") ? this.root : MissingNode.getInstance();
		if (this.openReferences.contains(reference) || this.openReferences.size() > MOST_NESTED_REFERENCES
				|| this.inlined > MOST_INLINED) {
			return target.has("type") ? NODES.objectNode().set("type", target.get("type")) : NODES.objectNode();
		}
		this.inlined += target.toString().length();
		this.openReferences.add(reference);
		ObjectNode flat = flatten(target);
		this.openReferences.removeLast();
		return flat;
	}

	/**
	 * Adds what another schema says of the same value. The first word on a keyword stays.
	 */
	private static void addTo(ObjectNode flat, ObjectNode other) {
		other.forEachEntry((keyword, value) -> {
			switch (keyword) {
				case "properties" -> value.forEachEntry(flat.withObjectProperty(keyword)::putIfAbsent);
				case "required" ->
					flat.set(keyword, distinct(Stream.concat(flat.path(keyword).valueStream(), value.valueStream())));
				default -> flat.putIfAbsent(keyword, value);
			}
		});
	}

	private static ObjectNode unite(List<ObjectNode> alternatives) {
		ObjectNode united = NODES.objectNode();
		List<ObjectNode> branches = alternatives.stream()
			.filter((one) -> !typesOf(one).equals(Set.of("null")))
			.toList();
		Map<String, List<ObjectNode>> members = new LinkedHashMap<>();
		for (ObjectNode branch : branches) {
			branch.path("properties")
				.forEachEntry((key, member) -> members.computeIfAbsent(key, (_) -> new ArrayList<>())
					.add((ObjectNode) member));
			branch.forEachEntry((keyword, value) -> {
				if (!Set.of("properties", "required", "enum").contains(keyword)) {
					united.putIfAbsent(keyword, value);
				}
			});
		}
		members.forEach((key, kinds) -> united.withObjectProperty("properties")
			.set(key, (kinds.size() == 1) ? kinds.getFirst() : unite(kinds)));
		if (!branches.isEmpty() && branches.stream().allMatch((branch) -> branch.has("enum"))) {
			united.set("enum", distinct(branches.stream().flatMap((branch) -> branch.get("enum").valueStream())));
		}
		branches.stream().map((branch) -> setOf(branch.path("required"))).reduce((common, other) -> {
			common.retainAll(other);
			return common;
		}).filter((keys) -> !keys.isEmpty()).ifPresent((keys) -> united.putArray("required").addAll(keys));
		setTypes(united,
				alternatives.stream()
					.flatMap((one) -> typesOf(one).stream())
					.collect(Collectors.toCollection(LinkedHashSet::new)));
		return united;
	}

	private static ArrayNode distinct(Stream<JsonNode> values) {
		return NODES.arrayNode().addAll(values.distinct().toList());
	}

	private static Set<JsonNode> setOf(JsonNode array) {
		return array.valueStream().collect(Collectors.toCollection(LinkedHashSet::new));
	}

	/** The types that a schema names, or else those that its keywords imply. */
	private static Set<String> typesOf(JsonNode schema) {
		Set<String> types = new LinkedHashSet<>();
		JsonNode named = schema.path("type");
		if (named.isString()) {
			types.add(named.stringValue());
		}
		else if (named.isArray()) {
			named.forEach((type) -> types.add(type.asString("")));
		}
		else if (schema.has("enum")) {
			schema.get("enum").forEach((value) -> types.add(value.getNodeType().name().toLowerCase(Locale.ROOT)));
		}
		else if (schema.has("properties") || schema.has("items")) {
			types.add(schema.has("properties") ? "object" : "array");
		}
		if (schema.path("nullable").asBoolean(false)) {
			types.add("null");
		}
		return types;
	}

	private static void setTypes(ObjectNode schema, Set<String> types) {
		if (types.size() > 1 && types.remove("null")) {
			schema.put("nullable", true);
		}
		if (types.size() == 1) {
			schema.put("type", types.iterator().next());
		}
		else if (!types.isEmpty()) {
			types.forEach(schema.putArray("type")::add);
		}
	}

}
