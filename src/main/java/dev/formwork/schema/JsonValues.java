package dev.formwork.schema;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import tools.jackson.databind.JsonNode;

/**
 * JSON values as plain Java objects whose {@code equals} is JSON Schema's: {@link #NULL},
 * booleans, decimals without trailing zeros, strings, lists and maps.
 */
public final class JsonValues {

	public static final Object NULL = Null.NULL;

	private JsonValues() {
	}

	static Object of(JsonNode node) {
		WorkBudget.charge(4);
		if (node.isObject()) {
			Map<String, Object> members = new LinkedHashMap<>();
			node.properties().forEach((member) -> members.put(member.getKey(), of(member.getValue())));
			return members;
		}
		if (node.isArray()) {
			List<Object> items = new ArrayList<>();
			node.forEach((item) -> items.add(of(item)));
			return items;
		}
		if (node.isNumber()) {
			return number(node.decimalValue());
		}
		return node.isString() ? node.stringValue() : node.isBoolean() ? node.booleanValue() : NULL;
	}

	public static BigDecimal number(BigDecimal value) {
		return value.stripTrailingZeros();
	}

	/** The pointer to a member of the object at {@code pointer}. */
	public static String pointer(String pointer, String key) {
		return pointer + "/" + key.replace("~", "~0").replace("/", "~1");
	}

	private enum Null {

		NULL

	}

}
