package dev.formwork.template;

import java.util.List;
import java.util.Map;

/** An expression in the syntax tree. */
sealed interface Expression {

	record Constant(Object value) implements Expression {
	}

	record Variable(String name) implements Expression {
	}

	record Sequence(List<Expression> items, boolean tuple) implements Expression {
	}

	record Dictionary(List<Map.Entry<Expression, Expression>> entries) implements Expression {
	}

	record Attribute(Expression owner, String name) implements Expression {
	}

	record Item(Expression owner, Expression key) implements Expression {
	}

	record Slice(Expression owner, Expression start, Expression stop, Expression step) implements Expression {
	}

	record Call(Expression function, Inputs inputs) implements Expression {
	}

	record Filter(Expression subject, String name, Inputs inputs) implements Expression {
	}

	record Test(Expression subject, String name, Inputs inputs) implements Expression {
	}

	record Not(Expression operand) implements Expression {
	}

	/** Arithmetic, {@code ~}, {@code and} or {@code or}. */
	record Binary(String operator, Expression left, Expression right) implements Expression {
	}

	/** A chain such as {@code a < b <= c}, with one more operand than operators. */
	record Comparison(List<Expression> operands, List<String> operators) implements Expression {
	}

	record Conditional(Expression condition, Expression then, Expression otherwise) implements Expression {
	}

	/** The text that statements write, as in {@code {% set x %}...{% endset %}}. */
	record Captured(List<Statement> body) implements Expression {
	}

	/** What stands between a call's parentheses. */
	record Inputs(List<Expression> positional, Map<String, Expression> named) {

		static final Inputs NONE = new Inputs(List.of(), Map.of());

		/** The name of a mapping whose entries are the named arguments. */
		static final String SPREAD = "**";

	}

}
