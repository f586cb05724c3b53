package dev.formwork.cfg.syntax;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.CodePointSet;
import dev.formwork.automaton.Regex;
import dev.formwork.cfg.syntax.GrammarException.Kind;
import dev.formwork.cfg.syntax.RuleSet.Rule;
import org.jspecify.annotations.Nullable;

/**
 * Reads llama.cpp's GBNF. It also takes what XGrammar's variant adds, since vLLM's
 * clients send that: underscores in names, and a line that goes on with {@code |}.
 */
final class GbnfReader {

	private static final List<String> COMMENT = List.of("#");

	private final Cursor cursor;

	GbnfReader(Cursor cursor) {
		this.cursor = cursor;
	}

	RuleSet read() {
		Map<String, Rule> rules = new LinkedHashMap<>();
		for (this.cursor.skipSpace(true, COMMENT); !this.cursor.atEnd(); this.cursor.skipSpace(true, COMMENT)) {
			this.cursor.define(rule(), rules);
		}
		return LexemeLifting.apply(new RuleSet(this.cursor.text(), "root", rules, List.of()));
	}

	private Rule rule() {
		int start = this.cursor.offset();
		String name = this.cursor.name();
		this.cursor.enterRule(name);
		if (name.isEmpty()) {
			throw this.cursor.expected("the name of a rule");
		}
		this.cursor.skipSpace(false, COMMENT);
		this.cursor.expect("::=");
		Expression body = alternatives();
		if (!this.cursor.atLineEnd()) {
			throw this.cursor.expected("an item, '|' or the end of the line");
		}
		return new Rule(name, body, start, false);
	}

	private Expression alternatives() {
		List<Expression> options = new ArrayList<>();
		do {
			options.add(atNextRule() ? Expression.empty() : sequence());
		}
		while (takeBar());
		return Expression.choice(options);
	}

	/**
	 * An alternative may begin on a later line, so an empty last one ends where a
	 * definition begins.
	 */
	private boolean atNextRule() {
		int before = this.cursor.offset();
		this.cursor.skipSpace(true, COMMENT);
		int start = this.cursor.offset();
		this.cursor.name();
		this.cursor.skipSpace(false, COMMENT);
		boolean defines = this.cursor.at("::=") && !this.cursor.isInGroup();
		this.cursor.moveTo(defines ? before : start);
		this.cursor.skipSpace(false, COMMENT);
		return defines;
	}

	private boolean takeBar() {
		int before = this.cursor.offset();
		this.cursor.skipSpace(true, COMMENT);
		if (this.cursor.take("|")) {
			return true;
		}
		this.cursor.moveTo(before);
		return false;
	}

	private Expression sequence() {
		List<Expression> parts = new ArrayList<>();
		for (Expression item = item(); item != null; item = item()) {
			for (Expression repeated = item; repeated != null; repeated = this.cursor.repetition(item)) {
				item = repeated;
				this.cursor.skipSpace(this.cursor.isInGroup(), COMMENT);
			}
			parts.add(item);
		}
		return Expression.sequence(parts);
	}

	private @Nullable Expression item() {
		this.cursor.countItem();
		int start = this.cursor.offset();
		if (this.cursor.take("\"")) {
			StringBuilder text = new StringBuilder();
			while (!this.cursor.take("\"")) {
				text.appendCodePoint(this.cursor.requireCharacter(character(start, "string"), start));
			}
			return new Expression.Literal(text.toString(), false);
		}
		if (this.cursor.take("[")) {
			return characterClass(start);
		}
		if (this.cursor.take(".")) {
			return new Expression.Pattern(new Regex.Chars(CodePointSet.ALL), ".");
		}
		if (this.cursor.take("(")) {
			if (this.cursor.at("=")) {
				throw this.cursor.refusal(Kind.UNSUPPORTED, start, "a lookahead");
			}
			return this.cursor.group(this::alternatives, ")");
		}
		if (this.cursor.at("<") || this.cursor.at("!")) {
			return token();
		}
		String name = this.cursor.name();
		return name.isEmpty() ? null : new Expression.Reference(name, start);
	}

	private Expression characterClass(int start) {
		boolean negated = this.cursor.take("^");
		List<CodePointSet> ranges = new ArrayList<>();
		while (!this.cursor.take("]")) {
			this.cursor.countItem();
			int at = this.cursor.offset();
			int first = character(start, "class");
			int last = (!this.cursor.at("-]") && this.cursor.take("-")) ? character(start, "class") : first;
			if (first > last) {
				throw this.cursor.refusal(Kind.INVALID, at, "the range " + this.cursor.since(at) + " is out of order");
			}
			ranges.add(CodePointSet.range(first, last));
		}
		CodePointSet set = CodePointSet.union(ranges);
		return new Expression.Pattern(new Regex.Chars(negated ? set.complement() : set), this.cursor.since(start));
	}

	private int character(int opening, String container) {
		int start = this.cursor.offset();
		boolean escaped = this.cursor.take("\\");
		if (this.cursor.atEnd()) {
			throw this.cursor.refusal(Kind.INVALID, opening, "this " + container + " is never closed");
		}
		int c = this.cursor.nextCodePoint();
		int point = !escaped ? c : switch (c) {
			case 'x' -> this.cursor.hex(2);
			case 'u' -> this.cursor.hex(4);
			case 'U' -> this.cursor.hex(8);
			case 't' -> '\t';
			case 'r' -> '\r';
			case 'n' -> '\n';
			// Of these, llama.cpp knows only some, and XGrammar the rest.
			case '\\', '"', '\'', '[', ']', '-', '^', '/', '.', '*', '+', '?', '(', ')', '{', '}', '|', '$' -> c;
			default -> throw this.cursor.refusal(Kind.INVALID, start, this.cursor.since(start) + " is no escape");
		};
		return Character.isValidCodePoint(point) ? point : this.cursor.requireCharacter(point, start);
	}

	private Expression token() {
		boolean negated = this.cursor.take("!");
		int start = this.cursor.offset();
		this.cursor.expect("<");
		List<Integer> ranges = new ArrayList<>();
		if (this.cursor.take("[")) {
			do {
				this.cursor.countItem();
				int first = this.cursor.number(Integer.MAX_VALUE);
				int last = this.cursor.take("-") ? this.cursor.number(Integer.MAX_VALUE) : first;
				if (first > last) {
					throw this.cursor.refusal(Kind.INVALID, start, "a range of tokens is out of order");
				}
				ranges.addAll(List.of(first, last));
			}
			while (this.cursor.take(","));
			this.cursor.expect("]");
		}
		else {
			this.cursor.takeWhile((c) -> c != '>' && c != '\n');
		}
		this.cursor.expect(">");
		return new Expression.Token(this.cursor.since(start), ranges, negated, start);
	}

}
