package dev.formwork.constraint.check;

import java.util.List;
import java.util.stream.Collectors;

import dev.formwork.constraint.Cause;
import dev.formwork.schema.KeywordNames;
import dev.formwork.support.Texts;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** Puts a {@link Cause} into a sentence. */
final class CauseInWords {

	private static final int LONGEST_QUOTATION = 80;

	private static final int MOST_VALUES = 10;

	private CauseInWords() {
	}

	static String of(Cause cause) {
		JsonNode value = cause.value();
		if (cause.demand().isBoolean() && !cause.demand().booleanValue()) {
			return forbidden(cause);
		}
		String subject = value.isObject() ? "The object" : value.isArray() ? "The array" : quote(value);
		String demand = cause.demand().isString() ? clip(cause.demand().stringValue()) : quote(cause.demand());
		String key = "'" + clip(String.valueOf(cause.key())) + "'";
		return switch (cause.keyword()) {
			case "type" -> subject + " is not " + types(cause.demand());
			case "enum", "const" -> subject + " is not " + values(cause.demand());
			case "minimum" -> subject + " is less than the minimum, " + demand;
			case "maximum" -> subject + " is more than the maximum, " + demand;
			case "exclusiveMinimum" -> subject + " is not more than the exclusive minimum, " + demand;
			case "exclusiveMaximum" -> subject + " is not less than the exclusive maximum, " + demand;
			case "multipleOf" -> subject + " is not a multiple of " + demand;
			case "minLength", "minItems", "minProperties" ->
				subject + " has " + size(value) + ", fewer than the minimum, " + demand;
			case "maxLength", "maxItems", "maxProperties" ->
				subject + " has " + size(value) + ", more than the maximum, " + demand;
			case "pattern" -> subject + " does not match the pattern " + demand;
			case "format" -> subject + " does not have the format " + demand;
			case KeywordNames.VERBATIM -> subject + " is not a span of a user message or a tool result";
			case "uniqueItems" -> "The array has the same item twice";
			case "contains" -> "The array has no item that matches contains";
			case "minContains" -> "The array has fewer than " + demand + " items that match contains";
			case "maxContains" -> "The array has too many items that match contains; the maximum is " + demand;
			case "required" -> "The required key " + key + " is missing";
			case "dependentRequired", "dependencies" -> "The key " + key + " needs " + missingBeside(cause);
			case "propertyNames" -> "The key " + key + " is not a name that propertyNames allows";
			case "oneOf" -> subject + " matches more than one branch of oneOf";
			case "not" -> subject + " matches the schema under not";
			default -> subject + " does not satisfy " + cause.keyword();
		};
	}

	private static String forbidden(Cause cause) {
		JsonPointer last = JsonPointer.compile(cause.pointer()).last();
		if (last == null) {
			return "No such value is allowed";
		}
		return List.of("items", "prefixItems", "additionalItems", "unevaluatedItems").contains(cause.keyword())
				? "No item is allowed at index " + last.getMatchingIndex()
				: "The key '" + clip(last.getMatchingProperty()) + "' is not allowed";
	}

	private static String missingBeside(Cause cause) {
		return cause.demand()
			.path(String.valueOf(cause.key()))
			.valueStream()
			.map(JsonNode::stringValue)
			.filter((name) -> !cause.value().has(name))
			.limit(MOST_VALUES)
			.map((name) -> "'" + clip(name) + "'")
			.collect(Collectors.joining(" and ", "", " beside it"));
	}

	private static String types(JsonNode names) {
		return names.valueStream().map(JsonNode::stringValue).distinct().map((name) -> switch (name) {
			case "null" -> name;
			case "integer", "array", "object" -> "an " + name;
			default -> "a " + name;
		}).collect(Collectors.joining(" or "));
	}

	private static String values(JsonNode values) {
		String listed = values.valueStream()
			.limit(MOST_VALUES)
			.map(CauseInWords::quote)
			.collect(Collectors.joining(", "));
		return (values.size() == 1) ? listed : "one of " + listed
				+ ((values.size() > MOST_VALUES) ? " and " + (values.size() - MOST_VALUES) + " more" : "");
	}

	private static String size(JsonNode value) {
		long size = value.isString() ? value.stringValue().codePoints().count() : value.size();
		return size + (value.isString() ? " character" : value.isArray() ? " item" : " key") + ((size == 1) ? "" : "s");
	}

	private static String quote(JsonNode value) {
		return clip(value.toString());
	}

	private static String clip(String text) {
		return Texts.keepStart(text, LONGEST_QUOTATION);
	}

}
