package dev.formwork.schema.repair;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaPosition;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads OpenAPI 3.0's {@code nullable: true}, by making each keyword beside it allow
 * {@code null}. A keyword with a list gains an entry, which keeps the schema short for
 * the prompt: {@code type: string} becomes {@code type: [string, null]}. Any other
 * keyword that could refuse {@code null} moves into an {@code anyOf} with it.
 */
final class NullableFlag {

	private static final List<String> WITH_A_LIST = List.of("type", "enum", "const", "anyOf");

	private static final List<String> WITHOUT_A_LIST = List.of("$ref", "$dynamicRef", "$recursiveRef", "allOf", "oneOf",
			"not", "if", "then", "else");

	private NullableFlag() {
	}

	static void repair(SchemaPosition position, MovedMembers moves, RepairLog log) {
		ObjectNode schema = position.node();
		int part = isFlagged(schema) ? -1 : partThatOnlyFlags(schema.path("allOf"));
		if ((part < 0 && !isFlagged(schema)) || position.declaresDialect()) {
			return;
		}
		String flag = (part < 0) ? "/nullable" : "/allOf/" + part + "/nullable";
		((part < 0) ? schema : (ObjectNode) schema.path("allOf").get(part)).remove("nullable");
		boolean changed = extendType(schema);
		changed |= extendValues(schema);
		changed |= extendUnion(position, moves);
		log.add(new Repair(position.pointer() + flag, changed ? "nullable: true is read as allowing null"
				: "nullable: true adds nothing, since null is allowed already", changed));
	}

	private static boolean isFlagged(JsonNode schema) {
		return schema.path("nullable").booleanValue(false);
	}

	/**
	 * The index of a part of {@code allOf} that has the flag and allows {@code null}
	 * anyway, or -1. Authors write such a part to put the flag beside a reference, so it
	 * applies to the whole schema.
	 */
	private static int partThatOnlyFlags(JsonNode parts) {
		for (int i = 0; parts.isArray() && i < parts.size(); i++) {
			JsonNode part = parts.get(i);
			if (isFlagged(part) && WITH_A_LIST.stream().noneMatch(part::has)
					&& WITHOUT_A_LIST.stream().noneMatch(part::has)) {
				return i;
			}
		}
		return -1;
	}

	private static boolean extendType(ObjectNode schema) {
		JsonNode type = schema.path("type");
		if (type.isString() && !type.stringValue().equals("null")) {
			schema.putArray("type").add(type).add("null");
			return true;
		}
		if (type instanceof ArrayNode types && types.valueStream().noneMatch(NullableFlag::isNullType)) {
			types.add("null");
			return true;
		}
		return false;
	}

	private static boolean isNullType(JsonNode name) {
		return name.stringValue("").equals("null");
	}

	private static boolean extendValues(ObjectNode schema) {
		if (schema.hasNonNull("const") && !schema.has("enum")) {
			schema.putArray("enum").add(schema.remove("const"));
		}
		WorkBudget.charge(schema.path("enum").size());
		if (schema.path("enum") instanceof ArrayNode values && values.valueStream().noneMatch(JsonNode::isNull)) {
			values.addNull();
			return true;
		}
		return false;
	}

	private static boolean extendUnion(SchemaPosition position, MovedMembers moves) {
		ObjectNode schema = position.node();
		List<String> obstacles = new ArrayList<>(WITHOUT_A_LIST.stream().filter(schema::has).toList());
		if (schema.hasNonNull("const")) {
			obstacles.add("const");
		}
		if (obstacles.isEmpty()) {
			if (schema.path("anyOf") instanceof ArrayNode branches && !branches.isEmpty() && branches.valueStream()
				.noneMatch((branch) -> branch.size() == 1 && isNullType(branch.path("type")))) {
				branches.addObject().put("type", "null");
				return true;
			}
			return false;
		}
		if (schema.has("anyOf")) {
			obstacles.add("anyOf");
		}
		ObjectNode others = schema.objectNode();
		for (String keyword : obstacles) {
			others.set(keyword, schema.remove(keyword));
			moves.add(position.pointerTo(keyword), "/anyOf/0/" + keyword);
		}
		schema.putArray("anyOf").add(others).addObject().put("type", "null");
		return true;
	}

}
