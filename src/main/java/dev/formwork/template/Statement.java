package dev.formwork.template;

import java.util.List;
import java.util.Map;

/**
 * A statement in the syntax tree. The target of an assignment is a variable, a
 * namespace's attribute, or a tuple of targets.
 */
sealed interface Statement {

	int line();

	record Output(int line, Expression value) implements Statement {
	}

	record If(int line, List<Branch> branches) implements Statement {
	}

	record Branch(Expression condition, List<Statement> body) {
	}

	record For(int line, Expression target, Expression items, Expression condition, List<Statement> body,
			List<Statement> otherwise) implements Statement {
	}

	record Assignment(int line, Expression target, Expression value) implements Statement {
	}

	/** Its parameters are in order, each with its default. */
	record Macro(int line, String name, Map<String, Expression> parameters, List<Statement> body) implements Statement {
	}

	record Break(int line) implements Statement {
	}

	record Continue(int line) implements Statement {
	}

}
