package dev.formwork.template;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

import dev.formwork.template.Expression.Constant;
import dev.formwork.template.Expression.Inputs;
import dev.formwork.template.TemplateToken.Kind;

/** Parses expressions by recursive descent, from the loosest operator to the tightest. */
final class ExpressionParser {

	private static final Expression NONE = new Constant(Value.NONE);

	private final TokenCursor tokens;

	ExpressionParser(TokenCursor tokens) {
		this.tokens = tokens;
	}

	/** One expression, or several with commas between them. */
	Expression tuple() {
		return tupleOf(this::expression);
	}

	/** In a loop's head, {@code if} starts the loop's condition. */
	Expression tupleWithoutConditional() {
		return tupleOf(this::or);
	}

	Expression target() {
		return tupleOf(() -> {
			if (this.tokens.skip("(")) {
				return closedBy(")", this.tokens.nested(this::target));
			}
			Expression variable = new Expression.Variable(this.tokens.expectName());
			return this.tokens.skip(".") ? new Expression.Attribute(variable, this.tokens.expectName()) : variable;
		});
	}

	private Expression tupleOf(Supplier<Expression> item) {
		Expression first = item.get();
		if (!this.tokens.at(",")) {
			return first;
		}
		List<Expression> items = new ArrayList<>(List.of(first));
		while (this.tokens.skip(",") && !this.tokens.at(Kind.TAG_END) && !this.tokens.at(")")) {
			items.add(item.get());
		}
		return new Expression.Sequence(items, true);
	}

	Expression expression() {
		return this.tokens.nested(() -> {
			Expression value = or();
			while (this.tokens.skip("if")) {
				value = new Expression.Conditional(or(), value,
						this.tokens.skip("else") ? expression() : new Constant(new Value.Undefined("else")));
			}
			return value;
		});
	}

	private Expression or() {
		return leftToRight(() -> leftToRight(this::not, "and"), "or");
	}

	private Expression not() {
		return this.tokens.skip("not") ? new Expression.Not(this.tokens.nested(this::not)) : comparison();
	}

	private Expression comparison() {
		List<Expression> operands = new ArrayList<>(List.of(sum()));
		List<String> operators = new ArrayList<>();
		while (atAny("==", "!=", "<", "<=", ">", ">=", "in") || (this.tokens.at("not") && this.tokens.at(1, "in"))) {
			operators.add((this.tokens.skip("not") ? "not " : "") + this.tokens.next().text());
			operands.add(sum());
		}
		return operators.isEmpty() ? operands.getFirst() : new Expression.Comparison(operands, operators);
	}

	private Expression sum() {
		return leftToRight(() -> leftToRight(this::product, "~"), "+", "-");
	}

	private Expression product() {
		return leftToRight(() -> leftToRight(this::filtered, "**"), "*", "/", "//", "%");
	}

	private Expression leftToRight(Supplier<Expression> operand, String... operators) {
		Expression value = operand.get();
		while (atAny(operators)) {
			value = new Expression.Binary(this.tokens.next().text(), value, operand.get());
		}
		return value;
	}

	private Expression filtered() {
		Expression value = signed();
		while (atAny("|", "is")) {
			value = this.tokens.next().text().equals("|") ? filter(value) : test(value);
		}
		return value;
	}

	Expression filter(Expression subject) {
		return new Expression.Filter(subject, this.tokens.expectName(), this.tokens.at("(") ? inputs() : Inputs.NONE);
	}

	private Expression test(Expression subject) {
		boolean negated = this.tokens.skip("not");
		String name = this.tokens.expectName();
		boolean bareArgument = this.tokens.at(Kind.STRING) || this.tokens.at(Kind.NUMBER) || atAny("[", "{")
				|| (this.tokens.at(Kind.NAME) && !atAny("else", "or", "and"));
		Inputs inputs = this.tokens.at("(") ? inputs()
				: (bareArgument ? new Inputs(List.of(postfix()), Map.of()) : Inputs.NONE);
		Expression test = new Expression.Test(subject, name, inputs);
		return negated ? new Expression.Not(test) : test;
	}

	private Expression signed() {
		if (atAny("-", "+")) {
			return new Expression.Binary(this.tokens.next().text(), new Constant(0L), this.tokens.nested(this::signed));
		}
		return postfix();
	}

	private Expression postfix() {
		Expression value = primary();
		while (true) {
			if (this.tokens.skip(".")) {
				value = this.tokens.at(Kind.NUMBER) ? new Expression.Item(value, primary())
						: new Expression.Attribute(value, this.tokens.expectName());
			}
			else if (this.tokens.skip("[")) {
				value = closedBy("]", subscript(value));
			}
			else if (this.tokens.at("(")) {
				value = new Expression.Call(value, inputs());
			}
			else {
				return value;
			}
		}
	}

	private Expression subscript(Expression owner) {
		Expression start = this.tokens.at(":") ? NONE : expression();
		if (!this.tokens.skip(":")) {
			return new Expression.Item(owner, start);
		}
		Expression stop = atAny(":", "]") ? NONE : expression();
		Expression step = (this.tokens.skip(":") && !this.tokens.at("]")) ? expression() : NONE;
		return new Expression.Slice(owner, start, stop, step);
	}

	private Inputs inputs() {
		Inputs inputs = new Inputs(new ArrayList<>(), new LinkedHashMap<>());
		this.tokens.expect("(");
		commaSeparated(")", () -> {
			if (this.tokens.at(Kind.NAME) && this.tokens.at(1, "=")) {
				String name = this.tokens.expectName();
				this.tokens.expect("=");
				inputs.named().put(name, expression());
			}
			else if (this.tokens.skip(Inputs.SPREAD)) {
				inputs.named().put(Inputs.SPREAD, expression());
			}
			else {
				inputs.positional().add(expression());
			}
		});
		return inputs;
	}

	private Expression primary() {
		if (this.tokens.skip("(")) {
			return closedBy(")", this.tokens.at(")") ? new Expression.Sequence(List.of(), true) : tuple());
		}
		if (this.tokens.skip("[")) {
			List<Expression> items = new ArrayList<>();
			commaSeparated("]", () -> items.add(expression()));
			return new Expression.Sequence(items, false);
		}
		if (this.tokens.skip("{")) {
			List<Map.Entry<Expression, Expression>> entries = new ArrayList<>();
			commaSeparated("}", () -> entries.add(Map.entry(closedBy(":", expression()), expression())));
			return new Expression.Dictionary(entries);
		}
		return switch (this.tokens.peek().kind()) {
			case NAME -> name(this.tokens.next().text());
			case NUMBER -> number(this.tokens.next().text().replace("_", ""));
			case STRING -> strings();
			default -> throw this.tokens.expected("an expression");
		};
	}

	private static Expression name(String name) {
		return switch (name) {
			case "true", "True" -> new Constant(true);
			case "false", "False" -> new Constant(false);
			case "none", "None" -> NONE;
			default -> new Expression.Variable(name);
		};
	}

	private Expression number(String digits) {
		try {
			return digits.matches("\\d+") ? new Constant(Long.valueOf(digits)) : new Constant(Double.valueOf(digits));
		}
		catch (NumberFormatException ex) {
			throw this.tokens.error("The number " + digits + " is too large");
		}
	}

	private Expression strings() {
		StringBuilder joined = new StringBuilder();
		while (this.tokens.at(Kind.STRING)) {
			joined.append(this.tokens.next().text());
		}
		return new Constant(Text.markup(joined.toString()));
	}

	/** Parses items up to and including a closing bracket. */
	void commaSeparated(String closing, Runnable item) {
		while (!this.tokens.skip(closing)) {
			item.run();
			if (!this.tokens.at(closing)) {
				this.tokens.expect(",");
			}
		}
	}

	private Expression closedBy(String operator, Expression value) {
		this.tokens.expect(operator);
		return value;
	}

	private boolean atAny(String... words) {
		return Stream.of(words).anyMatch(this.tokens::at);
	}

}
