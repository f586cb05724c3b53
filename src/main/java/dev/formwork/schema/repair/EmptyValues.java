package dev.formwork.schema.repair;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.schema.KeywordNames;
import dev.formwork.schema.SchemaPosition;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Repairs the ways in which serializers say "nothing here": Go writes an unset field as
 * {@code null}, PHP writes an empty map as {@code []}, and many libraries write a
 * free-form map as {@code properties: {}}.
 */
final class EmptyValues {

	private static final Set<String> NEVER_NULL = Stream.concat(KeywordNames.ALL.stream(), Stream.of("nullable"))
		.filter((keyword) -> !keyword.equals("const") && !keyword.equals("default"))
		.collect(Collectors.toUnmodifiableSet());

	private static final Set<String> MAPS = Set.of("properties", "patternProperties", "dependencies",
			"dependentRequired", "dependentSchemas");

	private static final List<String> ON_OTHER_KEYS = List.of("additionalProperties", "unevaluatedProperties",
			"propertyNames");

	private EmptyValues() {
	}

	static void repair(SchemaPosition position, RepairMode mode, RepairLog log) {
		ObjectNode schema = position.node();
		for (String keyword : List.copyOf(schema.propertyNames())) {
			JsonNode value = schema.path(keyword);
			if (value.isNull() && NEVER_NULL.contains(keyword)) {
				schema.remove(keyword);
				log.add(position, keyword, keyword + " cannot be null, and is read as absent");
			}
			else if (value.isArray() && value.isEmpty() && MAPS.contains(keyword)) {
				schema.putObject(keyword);
				log.add(position, keyword, keyword + ": [] is read as {}");
			}
		}
		boolean opensMaps = mode == RepairMode.CLOSED_OBJECTS
				|| (mode == RepairMode.CLOSED_ARGUMENTS && !position.appliesToRoot());
		if (opensMaps && schema.path("properties").isObject() && schema.path("properties").isEmpty()
				&& schema.path("patternProperties").isEmpty() && ON_OTHER_KEYS.stream().noneMatch(schema::has)) {
			// Only an object with "properties" is closed.
			schema.remove("properties");
			log.add(new Repair(position.pointerTo("properties"), "properties: {} is read as a free-form map", false));
		}
	}

}
