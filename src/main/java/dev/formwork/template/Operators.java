package dev.formwork.template;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.template.Value.Items;

/** Arithmetic, and its meanings for strings and lists. */
final class Operators {

	private Operators() {
	}

	static Object apply(String operator, Object left, Object right) {
		if (Values.isNumber(left) && Values.isNumber(right) && !operator.equals("~")) {
			return arithmetic(operator, left, right);
		}
		boolean plus = operator.equals("+");
		if (operator.equals("~") || (plus && left instanceof Text && right instanceof Text)) {
			return new Text.Builder().append(Printer.print(left)).append(Printer.print(right)).build();
		}
		if (plus && left instanceof Items first && right instanceof Items second && first.kind() == second.kind()) {
			List<Object> joined = new ArrayList<>(first.list());
			joined.addAll(second.list());
			return Items.of(first.kind(), joined);
		}
		if (operator.equals("*") && (Values.isWhole(left) || Values.isWhole(right))) {
			return Values.isWhole(left) ? repeat(right, Values.integer(left)) : repeat(left, Values.integer(right));
		}
		if (operator.equals("%") && left instanceof Text pattern) {
			return FormatStrings.percent(pattern,
					(right instanceof Items items && items.kind() == Items.Kind.TUPLE) ? items.list() : List.of(right));
		}
		throw new TemplateException(
				"Cannot apply '%s' to %s and %s".formatted(operator, Values.typeName(left), Values.typeName(right)));
	}

	static Object repeat(Object value, long times) {
		if (value instanceof Items items) {
			List<Object> repeated = new ArrayList<>();
			for (long i = 0; i < times; i++) {
				RenderBudget.spendOnItems(items.list().size());
				repeated.addAll(items.list());
			}
			return Items.of(items.kind(), repeated);
		}
		Text text = Values.text(value);
		Text.Builder repeated = new Text.Builder();
		for (long i = 0; i < times; i++) {
			repeated.append(text);
		}
		return repeated.build();
	}

	private static Object arithmetic(String operator, Object left, Object right) {
		if (Values.real(right) == 0 && List.of("/", "//", "%").contains(operator)) {
			throw new TemplateException("Division by zero");
		}
		boolean fractional = operator.equals("/") || (operator.equals("**") && Values.real(right) < 0);
		if (fractional || !Values.isWhole(left) || !Values.isWhole(right)) {
			return real(operator, Values.real(left), Values.real(right));
		}
		try {
			return whole(operator, Values.integer(left), Values.integer(right));
		}
		catch (ArithmeticException ex) {
			throw new TemplateException("An integer grew past 64 bits");
		}
	}

	private static long whole(String operator, long left, long right) {
		return switch (operator) {
			case "+" -> Math.addExact(left, right);
			case "-" -> Math.subtractExact(left, right);
			case "*" -> Math.multiplyExact(left, right);
			case "//" -> Math.floorDivExact(left, right);
			case "%" -> Math.floorMod(left, right);
			default -> Math.powExact(left, Math.toIntExact(right));
		};
	}

	private static double real(String operator, double left, double right) {
		return switch (operator) {
			case "+" -> left + right;
			case "-" -> left - right;
			case "*" -> left * right;
			case "/" -> left / right;
			case "//" -> Math.floor(left / right);
			case "%" -> (left % right != 0 && (left < 0) != (right < 0)) ? left % right + right : left % right;
			default -> Math.pow(left, right);
		};
	}

}
