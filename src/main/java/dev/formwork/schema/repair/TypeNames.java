package dev.formwork.schema.repair;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaPosition;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Reads Gemini's and programming languages' names for the JSON types. */
final class TypeNames {

	private static final Map<String, String> BY_LOWER_CASE_NAME = new HashMap<>();

	static {
		for (String names : List.of("string str", "integer int long", "number float double", "boolean bool",
				"object dict", "array list tuple", "null none nonetype")) {
			List<String> synonyms = List.of(names.split(" ", -1));
			synonyms.forEach((name) -> BY_LOWER_CASE_NAME.put(name, synonyms.getFirst()));
		}
	}

	private TypeNames() {
	}

	static void repair(SchemaPosition position, RepairLog log) {
		JsonNode written = position.node().path("type");
		Set<String> types = new LinkedHashSet<>();
		Set<String> changes = new LinkedHashSet<>();
		for (JsonNode name : written.isArray() ? written : List.of(written)) {
			WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
			// YAML turns the unquoted name in [string, null] into a null.
			String type = name.isNull() ? "null"
					: BY_LOWER_CASE_NAME.get(name.stringValue("").toLowerCase(Locale.ROOT));
			if (type == null && !name.isString()) {
				return;
			}
			// An unknown name stays, for reading to refuse.
			type = (type != null) ? type : name.stringValue();
			types.add(type);
			if (name.isNull() || !type.equals(name.stringValue())) {
				changes.add(name + " is read as \"" + type + "\"");
			}
		}
		if (changes.isEmpty()) {
			return;
		}
		if (written.isArray()) {
			ArrayNode list = position.node().putArray("type");
			types.forEach(list::add);
		}
		else {
			position.node().put("type", types.iterator().next());
		}
		log.add(position, "type", "The type " + String.join(", and ", changes));
	}

}
