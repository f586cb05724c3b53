package dev.formwork.template;

import java.math.BigInteger;
import java.util.Map;

import dev.formwork.template.Value.Items;

/** Jinja's tests, as in {@code x is string}, and the comparisons that are tests too. */
final class Predicates {

	private Predicates() {
	}

	static boolean test(String name, Object value, CallArguments arguments) {
		return switch (name) {
			case "defined" -> !(value instanceof Value.Undefined);
			case "undefined" -> value instanceof Value.Undefined;
			case "none" -> value instanceof Value.None;
			case "true" -> value.equals(true);
			case "false" -> value.equals(false);
			case "boolean" -> value instanceof Boolean;
			case "number" -> Values.isNumber(value);
			case "integer" -> value instanceof Long || value instanceof BigInteger;
			case "float" -> value instanceof Double;
			case "string" -> value instanceof Text;
			case "mapping" -> value instanceof Map;
			case "iterable" -> isIterable(value);
			case "sequence" ->
				isIterable(value) && !(value instanceof Items items && items.kind() == Items.Kind.GENERATOR);
			case "callable" -> value instanceof Value.Function;
			case "even" -> divides(2L, value);
			case "odd" -> !divides(2L, value);
			case "divisibleby" -> divides(arguments.required(0, "num"), value);
			case "lower", "upper" -> Strings.hasOnlyCase(Printer.print(value), name.equals("upper"));
			case "sameas" -> isSame(value, arguments.required(0, "other"));
			default -> compare(name, value, arguments.optional(0, "other"));
		};
	}

	static boolean compare(String operator, Object left, Object right) {
		return switch (operator) {
			case "==", "eq", "equalto" -> Values.equal(left, right);
			case "!=", "ne" -> !Values.equal(left, right);
			case "<", "lt", "lessthan" -> Values.compare(left, right) < 0;
			case "<=", "le" -> Values.compare(left, right) <= 0;
			case ">", "gt", "greaterthan" -> Values.compare(left, right) > 0;
			case ">=", "ge" -> Values.compare(left, right) >= 0;
			case "in" -> Values.contains(right, left);
			case "not in" -> !Values.contains(right, left);
			default -> throw new TemplateException("There is no test named '" + operator + "'");
		};
	}

	private static boolean isIterable(Object value) {
		return value instanceof Text || value instanceof Items || value instanceof Map
				|| value instanceof Value.Undefined;
	}

	private static boolean divides(Object divisor, Object value) {
		return Values.equal(Operators.apply("%", value, divisor), 0L);
	}

	@SuppressWarnings("ReferenceEquality")
	static boolean isSame(Object left, Object right) {
		return left == right || (Values.isWhole(left) && left.equals(right));
	}

}
