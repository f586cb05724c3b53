package dev.formwork.cfg.syntax;

import java.util.List;
import java.util.stream.Collectors;

import dev.formwork.automaton.Regex;
import dev.formwork.support.Internal;
import tools.jackson.databind.node.StringNode;

/**
 * The right side of a rule, or a part of it. An {@code offset} is its place in the
 * grammar's text.
 */
@Internal
public sealed interface Expression {

	static Expression empty() {
		return new Sequence(List.of());
	}

	/** The expressions directly inside this one. */
	default List<Expression> parts() {
		return List.of();
	}

	/** Much as it was written. */
	default String spelling() {
		return switch (this) {
			case Literal(String text, boolean _) -> StringNode.valueOf(text).toString();
			case Reference(String name, int _) -> name;
			case Repeat(Expression body, int min, int max) ->
				((body instanceof Sequence) ? "(" + body.spelling() + ")" : body.spelling())
						+ ((max != Regex.UNBOUNDED) ? ((min == 0 && max == 1) ? "?" : "{" + min + "," + max + "}")
								: (min > 1) ? "{" + min + ",}" : (min == 0) ? "*" : "+");
			case Choice(List<Expression> options) ->
				options.stream().map(Expression::spelling).collect(Collectors.joining(" | ", "(", ")"));
			default -> parts().stream().map(Expression::spelling).collect(Collectors.joining(" "));
		};
	}

	static Expression sequence(List<Expression> parts) {
		return (parts.size() == 1) ? parts.getFirst() : new Sequence(List.copyOf(parts));
	}

	static Expression choice(List<Expression> options) {
		return (options.size() == 1) ? options.getFirst() : new Choice(List.copyOf(options));
	}

	record Literal(String text, boolean ignoreCase) implements Expression {
	}

	/**
	 * A regular expression, or a class of characters.
	 *
	 * @param spelling as it was written
	 */
	record Pattern(Regex regex, String spelling) implements Expression {
	}

	/**
	 * An expression that is to be matched as one terminal, by an automaton, if it is not
	 * too large for one.
	 */
	record Lexeme(Expression body) implements Expression {

		@Override
		public List<Expression> parts() {
			return List.of(this.body);
		}

	}

	record Reference(String name, int offset) implements Expression {
	}

	record Sequence(List<Expression> parts) implements Expression {
	}

	record Choice(List<Expression> parts) implements Expression {
	}

	/**
	 * So many of the body in a row.
	 *
	 * @param max may be {@link Regex#UNBOUNDED}
	 */
	record Repeat(Expression body, int min, int max) implements Expression {

		@Override
		public List<Expression> parts() {
			return List.of(this.body);
		}

	}

	/**
	 * One token of the model's vocabulary.
	 *
	 * @param spelling as it was written, without the sign of negation
	 * @param ranges the first and the last id of each range; empty if the spelling is the
	 * token's text
	 */
	record Token(String spelling, List<Integer> ranges, boolean negated, int offset) implements Expression {
	}

	/** A JSON document that matches a schema. */
	record Json(String schema, int offset) implements Expression {
	}

}
