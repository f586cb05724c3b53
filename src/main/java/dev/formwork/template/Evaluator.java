package dev.formwork.template;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.template.Value.Items;

/** Computes expressions. */
final class Evaluator {

	private Evaluator() {
	}

	static Object evaluate(Expression expression, Frame frame) {
		RenderBudget.enter();
		Object value = switch (expression) {
			case Expression.Constant constant -> constant.value();
			case Expression.Variable variable -> frame.get(variable.name());
			case Expression.Sequence sequence ->
				Items.of(sequence.tuple() ? Items.Kind.TUPLE : Items.Kind.LIST, each(sequence.items(), frame));
			case Expression.Dictionary dictionary -> dictionary(dictionary, frame);
			case Expression.Attribute attribute ->
				Members.attribute(evaluate(attribute.owner(), frame), attribute.name());
			case Expression.Item item -> Members.item(evaluate(item.owner(), frame), evaluate(item.key(), frame));
			case Expression.Slice slice -> Members.slice(evaluate(slice.owner(), frame), evaluate(slice.start(), frame),
					evaluate(slice.stop(), frame), evaluate(slice.step(), frame));
			case Expression.Call call -> call(evaluate(call.function(), frame), arguments(call.inputs(), frame));
			case Expression.Filter filter ->
				Filters.apply(filter.name(), evaluate(filter.subject(), frame), arguments(filter.inputs(), frame));
			case Expression.Test test ->
				Predicates.test(test.name(), evaluate(test.subject(), frame), arguments(test.inputs(), frame));
			case Expression.Not not -> !Values.isTrue(evaluate(not.operand(), frame));
			case Expression.Binary binary -> binary(binary, frame);
			case Expression.Comparison comparison -> comparison(comparison, frame);
			case Expression.Conditional choice -> evaluate(
					Values.isTrue(evaluate(choice.condition(), frame)) ? choice.then() : choice.otherwise(), frame);
			case Expression.Captured captured -> Renderer.render(captured.body(), new Frame(frame));
		};
		RenderBudget.leave();
		return value;
	}

	private static List<Object> each(List<Expression> expressions, Frame frame) {
		List<Object> values = new ArrayList<>(expressions.size());
		for (Expression expression : expressions) {
			values.add(evaluate(expression, frame));
		}
		return values;
	}

	private static Map<Object, Object> dictionary(Expression.Dictionary dictionary, Frame frame) {
		RenderBudget.spendOnItems(2L + dictionary.entries().size());
		Map<Object, Object> map = new LinkedHashMap<>();
		for (Map.Entry<Expression, Expression> entry : dictionary.entries()) {
			map.put(Values.key(evaluate(entry.getKey(), frame)), evaluate(entry.getValue(), frame));
		}
		return map;
	}

	private static CallArguments arguments(Expression.Inputs inputs, Frame frame) {
		CallArguments arguments = new CallArguments(each(inputs.positional(), frame), new LinkedHashMap<>());
		inputs.named().forEach((name, value) -> arguments.named().put(name, evaluate(value, frame)));
		Object spread = arguments.named().remove(Expression.Inputs.SPREAD);
		if (spread != null) {
			Values.mapping(spread).forEach((name, value) -> arguments.named().put(Values.text(name).toString(), value));
		}
		return arguments;
	}

	private static Object call(Object callee, CallArguments arguments) {
		if (callee instanceof Value.Function function) {
			return function.call(arguments);
		}
		throw Values.mismatch("a function", callee);
	}

	private static Object binary(Expression.Binary binary, Frame frame) {
		Object left = evaluate(binary.left(), frame);
		return switch (binary.operator()) {
			case "and" -> Values.isTrue(left) ? evaluate(binary.right(), frame) : left;
			case "or" -> Values.isTrue(left) ? left : evaluate(binary.right(), frame);
			default -> Operators.apply(binary.operator(), left, evaluate(binary.right(), frame));
		};
	}

	private static boolean comparison(Expression.Comparison chain, Frame frame) {
		Object left = evaluate(chain.operands().getFirst(), frame);
		for (int i = 0; i < chain.operators().size(); i++) {
			Object right = evaluate(chain.operands().get(i + 1), frame);
			if (!Predicates.compare(chain.operators().get(i), left, right)) {
				return false;
			}
			left = right;
		}
		return true;
	}

}
