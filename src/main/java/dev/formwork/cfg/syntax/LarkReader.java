package dev.formwork.cfg.syntax;

import java.io.Reader;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.PatternSyntaxException;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.CodePointSet;
import dev.formwork.automaton.Lexemes;
import dev.formwork.automaton.Regex;
import dev.formwork.cfg.syntax.GrammarException.Kind;
import dev.formwork.cfg.syntax.RuleSet.Rule;
import dev.formwork.support.JsonErrors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads Lark's grammars, with llguidance's {@code %json} and counts in braces. Whatever
 * only shapes a parse tree is read and dropped: aliases, priorities, and the marks
 * {@code ?} and {@code !}.
 */
final class LarkReader {

	private static final List<String> COMMENT = List.of("//", "#");

	private final Cursor cursor;

	private final Map<String, Rule> rules = new LinkedHashMap<>();

	private final List<Rule> ignored = new ArrayList<>();

	/**
	 * Whether {@code %import common} has come with no name, which offers all that the
	 * grammar does not define.
	 */
	private boolean importsAll;

	LarkReader(Cursor cursor) {
		this.cursor = cursor;
	}

	RuleSet read() {
		for (this.cursor.skipSpace(true, COMMENT); !this.cursor.atEnd(); this.cursor.skipSpace(true, COMMENT)) {
			this.cursor.enterRule("");
			if (this.cursor.at("%")) {
				directive();
			}
			else {
				definition();
			}
			skipSpace();
			if (!this.cursor.atLineEnd()) {
				throw this.cursor.expected("an item, '|' or the end of the line");
			}
		}
		if (this.importsAll) {
			CommonTerminals.PATTERNS.keySet()
				.forEach((name) -> this.rules.putIfAbsent(name, new Rule(name, common(name, 0), -1, true)));
		}
		return new RuleSet(this.cursor.text(), "start", this.rules, this.ignored);
	}

	private void definition() {
		int start = this.cursor.offset();
		this.cursor.takeWhile((c) -> c == '?' || c == '!');
		String name = requireName("the name of a rule");
		this.cursor.enterRule(name);
		if (this.cursor.at("{") || this.cursor.at("[")) {
			throw this.cursor.refusal(Kind.UNSUPPORTED, this.cursor.offset(),
					this.cursor.at("{") ? "a template" : "options of a rule, such as [lazy]");
		}
		if (this.cursor.take(".")) {
			this.cursor.take("-");
			this.cursor.number(Integer.MAX_VALUE);
		}
		skipSpace();
		if (this.cursor.at("::")) {
			throw this.cursor.refusal(this.cursor.at("::=") ? Kind.INVALID : Kind.UNSUPPORTED, this.cursor.offset(),
					this.cursor.at("::=") ? "'::=' is GBNF's, and Lark has ':'" : "a parametric rule");
		}
		this.cursor.expect(":");
		this.cursor.define(new Rule(name, alternatives(), start, isTerminal(name)), this.rules);
	}

	private static boolean isTerminal(String name) {
		return name.chars().filter(Character::isLetter).findFirst().stream().anyMatch(Character::isUpperCase);
	}

	private void directive() {
		int start = this.cursor.offset();
		this.cursor.expect("%");
		String name = this.cursor.name();
		skipSpace();
		switch (name) {
			case "ignore" -> {
				this.cursor.enterRule("%ignore");
				this.ignored.add(new Rule("%ignore", alternatives(), start, true));
			}
			case "import" -> imports(start);
			// With no option in it, this only tells llama.cpp that the grammar is Lark.
			case "llguidance" -> {
				if (!json().matches("\\{\\s*}")) {
					throw this.cursor.refusal(Kind.UNSUPPORTED, start, "options in %llguidance");
				}
			}
			default -> throw this.cursor.refusal(Kind.UNSUPPORTED, start, "the directive %" + name);
		}
	}

	private void imports(int start) {
		if (!this.cursor.name().equals("common")) {
			throw this.cursor.refusal(Kind.UNSUPPORTED, start, "an import from anywhere but common");
		}
		boolean dotted = this.cursor.take(".");
		skipSpace();
		if (this.cursor.take("(")) {
			do {
				this.cursor.skipSpace(true, COMMENT);
				importOne();
				this.cursor.skipSpace(true, COMMENT);
			}
			while (this.cursor.take(","));
			this.cursor.expect(")");
		}
		else if (dotted) {
			importOne();
		}
		else {
			this.importsAll = true;
		}
	}

	private void importOne() {
		int start = this.cursor.offset();
		String name = requireName("the name of a terminal");
		Rule rule = new Rule(Objects.requireNonNullElse(alias(), name), common(name, start), start, true);
		Rule earlier = this.rules.get(rule.name());
		if (earlier == null || !earlier.body().equals(rule.body())) {
			this.cursor.define(rule, this.rules);
		}
	}

	private Expression common(String name, int start) {
		String pattern = CommonTerminals.PATTERNS.get(name);
		if (pattern == null) {
			throw this.cursor.refusal(Kind.INVALID, start, "common has no " + GrammarException.quote(name) + ", only "
					+ String.join(", ", CommonTerminals.PATTERNS.keySet()));
		}
		return pattern(pattern, "", start, this.cursor);
	}

	private @Nullable String alias() {
		skipSpace();
		if (!this.cursor.take("->")) {
			return null;
		}
		skipSpace();
		return requireName("a name");
	}

	private Expression alternatives() {
		List<Expression> options = new ArrayList<>();
		int end;
		do {
			options.add(sequence());
			alias();
			end = this.cursor.offset();
			this.cursor.skipSpace(true, COMMENT);
		}
		while (this.cursor.take("|"));
		this.cursor.moveTo(this.cursor.isInGroup() ? this.cursor.offset() : end);
		return Expression.choice(options);
	}

	private Expression sequence() {
		List<Expression> parts = new ArrayList<>();
		for (Expression item = item(); item != null; item = item()) {
			skipSpace();
			parts.add(Objects.requireNonNullElse(repetition(item), item));
		}
		return Expression.sequence(parts);
	}

	private @Nullable Expression repetition(Expression item) {
		int start = this.cursor.offset();
		if (this.cursor.take("~")) {
			int min = this.cursor.count();
			return this.cursor.repeat(item, min, this.cursor.take("..") ? this.cursor.count() : min, start);
		}
		if (this.cursor.take("{")) {
			boolean template = !this.cursor.atDigit() && !this.cursor.at(",") && item instanceof Expression.Reference;
			this.cursor.moveTo(start);
			if (template) {
				throw this.cursor.refusal(Kind.UNSUPPORTED, start, "a template");
			}
		}
		return this.cursor.repetition(item);
	}

	private @Nullable Expression item() {
		this.cursor.countItem();
		skipSpace();
		int start = this.cursor.offset();
		if (this.cursor.take("(")) {
			return this.cursor.group(this::alternatives, ")");
		}
		if (this.cursor.take("[")) {
			return new Expression.Repeat(this.cursor.group(this::alternatives, "]"), 0, 1);
		}
		if (this.cursor.take("%json")) {
			skipSpace();
			return new Expression.Json(json(), start);
		}
		return switch (this.cursor.peek()) {
			case '"' -> stringOrRange(start);
			case '/' -> regex(start);
			case '%' ->
				throw this.cursor.refusal(Kind.UNSUPPORTED, start, "a directive inside a rule, other than %json");
			case '<' ->
				throw this.cursor.refusal(Kind.UNSUPPORTED, start, "a reference to a token, which only GBNF has");
			case '&', '~' ->
				throw this.cursor.refusal(Kind.UNSUPPORTED, start, "the intersection or the negation of terminals");
			default -> {
				String name = this.cursor.name();
				yield name.isEmpty() ? null : new Expression.Reference(name, start);
			}
		};
	}

	private Expression stringOrRange(int start) {
		String text = string();
		int end = this.cursor.offset();
		if (this.cursor.take("i") && !Cursor.isNameCharacter(this.cursor.peek())) {
			return new Expression.Literal(text, true);
		}
		this.cursor.moveTo(end);
		skipSpace();
		if (!this.cursor.take("..")) {
			return new Expression.Literal(text, false);
		}
		skipSpace();
		int[] ends = (text + string()).codePoints().toArray();
		if (ends.length != 2 || text.codePoints().count() != 1 || ends[0] > ends[1]) {
			throw this.cursor.refusal(Kind.INVALID, start, "a range goes from one character up to another");
		}
		return new Expression.Pattern(new Regex.Chars(CodePointSet.range(ends[0], ends[1])), this.cursor.since(start));
	}

	/** As in Python, a backslash that begins no escape stands for itself. */
	private String string() {
		int start = this.cursor.offset();
		this.cursor.expect("\"");
		StringBuilder text = new StringBuilder();
		while (!this.cursor.take("\"")) {
			boolean escaped = this.cursor.take("\\");
			if (this.cursor.atLineEnd()) {
				throw this.cursor.refusal(Kind.INVALID, start, "this string is never closed");
			}
			int c = this.cursor.nextCodePoint();
			int simple = "nrtf\"\\".indexOf(c);
			int digits = "xuU".indexOf(c);
			if (escaped && digits >= 0) {
				int point = this.cursor.hex(2 << digits);
				text.appendCodePoint(
						Character.isValidCodePoint(point) ? point : this.cursor.requireCharacter(point, start));
			}
			else if (escaped && simple >= 0) {
				text.append("\n\r\t\f\"\\".charAt(simple));
			}
			else {
				text.append(escaped ? "\\" : "").appendCodePoint(c);
			}
		}
		// Two escapes may have made one character.
		text.codePoints().forEach((point) -> this.cursor.requireCharacter(point, start));
		return text.toString();
	}

	private Expression regex(int start) {
		this.cursor.expect("/");
		while (!this.cursor.take("/")) {
			this.cursor.take("\\");
			if (this.cursor.atLineEnd()) {
				throw this.cursor.refusal(Kind.INVALID, start, "this regular expression is never closed");
			}
			this.cursor.nextCodePoint();
		}
		String source = this.cursor.since(start + 1);
		return pattern(source.substring(0, source.length() - 1), this.cursor.takeWhile((c) -> "imslux".indexOf(c) >= 0),
				start, this.cursor);
	}

	static Expression pattern(String source, String flags, int start, Cursor cursor) {
		if (flags.contains("x") || flags.contains("l")) {
			throw cursor.refusal(Kind.UNSUPPORTED, start, "the flags x and l of a regular expression");
		}
		try {
			return new Expression.Pattern(Lexemes.parse(source, flags.contains("i"), flags.contains("s")),
					"/" + source + "/" + flags);
		}
		catch (PatternSyntaxException ex) {
			throw cursor.refusal(Kind.INVALID, start, "this regular expression is malformed near its character "
					+ ex.getIndex() + " (" + ex.getDescription() + ")");
		}
		catch (BeyondReachException ex) {
			throw cursor.refusal(Kind.UNSUPPORTED, start, ex.reason());
		}
	}

	/** The text of the JSON object that begins here. */
	private String json() {
		int start = this.cursor.offset();
		if (!this.cursor.at("{")) {
			throw this.cursor.expected("a JSON object");
		}
		Reader rest = Reader.of(CharBuffer.wrap(this.cursor.text(), start, this.cursor.text().length()));
		try (JsonParser parser = JsonMapper.shared().createParser(rest)) {
			parser.nextToken();
			parser.skipChildren();
			this.cursor.moveTo(start + (int) parser.currentLocation().getCharOffset());
			return this.cursor.since(start);
		}
		catch (JacksonException ex) {
			int at = (ex.getLocation() != null) ? (int) Math.max(0, ex.getLocation().getCharOffset()) : 0;
			throw this.cursor.refusal(Kind.INVALID, Math.min(start + at, this.cursor.text().length()),
					"this is not JSON" + JsonErrors.why(ex).replaceFirst("\\.$", ""));
		}
	}

	private String requireName(String what) {
		String name = this.cursor.name();
		if (name.isEmpty()) {
			throw this.cursor.expected(what);
		}
		return name;
	}

	private void skipSpace() {
		this.cursor.skipSpace(this.cursor.isInGroup(), COMMENT);
	}

}
