package dev.formwork.template;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.formwork.template.Expression.Captured;
import dev.formwork.template.Expression.Constant;
import dev.formwork.template.TemplateToken.Kind;

/** Parses tags. There is no inheritance, include or import: a template stands alone. */
final class StatementParser {

	private static final Expression ALWAYS = new Constant(true);

	private final TokenCursor tokens;

	private final ExpressionParser expressions;

	StatementParser(TokenCursor tokens) {
		this.tokens = tokens;
		this.expressions = new ExpressionParser(tokens);
	}

	List<Statement> parseTemplate() {
		List<Statement> body = new ArrayList<>();
		while (!this.tokens.at(Kind.END)) {
			body.add(statement());
		}
		return body;
	}

	/** Parses from the end of a tag up to the keyword of one of the given tags. */
	private List<Statement> bodyUntil(String... keywords) {
		this.tokens.skip(":");
		this.tokens.expectTagEnd();
		List<Statement> body = new ArrayList<>();
		while (!this.tokens.at(Kind.STATEMENT_START)
				|| Stream.of(keywords).noneMatch((word) -> this.tokens.at(1, word))) {
			if (this.tokens.at(Kind.END)) {
				throw this.tokens.expected("'" + keywords[keywords.length - 1] + "'");
			}
			body.add(this.tokens.nested(this::statement));
		}
		this.tokens.next();
		return body;
	}

	private List<Statement> bodyThrough(String keyword) {
		List<Statement> body = bodyUntil(keyword);
		this.tokens.expect(keyword);
		return body;
	}

	private Statement statement() {
		TemplateToken first = this.tokens.next();
		if (first.kind() == Kind.DATA) {
			return new Statement.Output(first.line(), new Constant(Text.markup(first.text())));
		}
		Statement statement = (first.kind() == Kind.OUTPUT_START)
				? new Statement.Output(first.line(), this.expressions.tuple()) : tag(first.line());
		this.tokens.expectTagEnd();
		return statement;
	}

	private Statement tag(int line) {
		String keyword = this.tokens.expectName();
		return switch (keyword) {
			case "if" -> conditional(line);
			case "for" -> loop(line);
			case "set" -> assignment(line);
			case "macro" -> macro(line);
			case "break" -> new Statement.Break(line);
			case "continue" -> new Statement.Continue(line);
			case "print" -> new Statement.Output(line, this.expressions.tuple());
			case "filter" -> new Statement.Output(line, filteredBody(true, "endfilter"));
			// It marks the assistant's words for training, and changes no text.
			case "generation" -> new Statement.Output(line, new Captured(bodyThrough("endgeneration")));
			default -> throw this.tokens.error("Unexpected tag '" + keyword + "'");
		};
	}

	private Statement conditional(int line) {
		List<Statement.Branch> branches = new ArrayList<>();
		do {
			branches.add(new Statement.Branch(this.expressions.tuple(), bodyUntil("elif", "else", "endif")));
		}
		while (this.tokens.skip("elif"));
		if (this.tokens.skip("else")) {
			branches.add(new Statement.Branch(ALWAYS, bodyUntil("endif")));
		}
		this.tokens.expect("endif");
		return new Statement.If(line, branches);
	}

	private Statement loop(int line) {
		Expression target = this.expressions.target();
		this.tokens.expect("in");
		Expression items = this.expressions.tupleWithoutConditional();
		Expression condition = this.tokens.skip("if") ? this.expressions.expression() : ALWAYS;
		List<Statement> body = bodyUntil("else", "endfor");
		List<Statement> otherwise = this.tokens.skip("else") ? bodyUntil("endfor") : List.of();
		this.tokens.expect("endfor");
		return new Statement.For(line, target, items, condition, body, otherwise);
	}

	private Statement assignment(int line) {
		Expression target = this.expressions.target();
		return new Statement.Assignment(line, target,
				this.tokens.skip("=") ? this.expressions.tuple() : filteredBody(this.tokens.skip("|"), "endset"));
	}

	/** The filters come first in the source, and apply to the body that follows. */
	private Expression filteredBody(boolean hasFilter, String endKeyword) {
		List<Statement> body = new ArrayList<>();
		Expression value = new Captured(body);
		for (boolean more = hasFilter; more; more = this.tokens.skip("|")) {
			value = this.expressions.filter(value);
		}
		body.addAll(bodyThrough(endKeyword));
		return value;
	}

	private Statement macro(int line) {
		String name = this.tokens.expectName();
		Map<String, Expression> parameters = new LinkedHashMap<>();
		this.tokens.expect("(");
		this.expressions.commaSeparated(")", () -> {
			String parameter = this.tokens.expectName();
			parameters.put(parameter, this.tokens.skip("=") ? this.expressions.expression()
					: new Constant(new Value.Undefined(parameter)));
		});
		return new Statement.Macro(line, name, parameters, bodyThrough("endmacro"));
	}

}
